package regex

import (
	"context"
	"sync"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/eddydb/eddy/sql/ctype"
	"github.com/eddydb/eddy/sql/sqlerr"
)

// The bounds on a pattern's bytes, nested parentheses and states, and on the
// work of one search with back-references.
const (
	MaxPatternSize        = 1 << 20
	MaxPatternDepth       = 1000
	MaxPatternStates      = 1 << 17
	MaxBackReferenceSteps = 1 << 28
)

const (
	cachedPatterns = 256
	// maxCachedSize keeps out of the cache a pattern with more bytes or states.
	maxCachedSize = 16 << 10
)

// Pattern is a compiled expression. It is safe for concurrent use.
type Pattern struct {
	automaton
	root              *part
	groups            int
	hasBackReferences bool
	ignoreCase        bool
	locale            ctype.Locale
	// opens holds the bytes at which a match may start, after the first.
	opens    [256]bool
	matchers sync.Pool
}

type cacheKey struct {
	source  string
	options Options
}

var cache, _ = lru.New[cacheKey, *Pattern](cachedPatterns) // fails only for a size below 1

// Compile returns the pattern, from a cache if it was used lately.
func Compile(source string, options Options) (*Pattern, error) {
	key := cacheKey{source, options}
	if p, ok := cache.Get(key); ok {
		return p, nil
	}
	if len(source) > MaxPatternSize {
		return nil, sqlerr.New(sqlerr.ProgramLimitExceeded, "regular expression is longer than %d bytes", MaxPatternSize)
	}
	syntax := parser{rest: source, Options: options}
	tree, err := syntax.pattern()
	if err != nil {
		return nil, err
	}
	p := &Pattern{
		groups: len(syntax.groups), hasBackReferences: syntax.hasBackReferences, ignoreCase: syntax.IgnoreCase, locale: options.Locale,
	}
	for _, look := range syntax.lookarounds {
		p.lookarounds = append(p.lookarounds, lookaround{p.standalone(look.children[0]), look.constraint})
	}
	p.root = p.standalone(tree)
	if p.full() {
		return nil, errTooComplex
	}
	p.opens = p.openingBytes(p.root)
	if max(len(source), len(p.edges[forward])) <= maxCachedSize {
		cache.Add(key, p)
	}
	return p, nil
}

// Groups returns the number of capturing groups.
func (p *Pattern) Groups() int { return p.groups }

// Span is a range of bytes.
type Span struct{ Start, End int }

// Found is false for a group that took no part in a match.
func (s Span) Found() bool { return s.Start >= 0 }

// Of returns the span's part of text.
func (s Span) Of(text string) string { return text[s.Start:s.End] }

// Matches reports whether the pattern matches anywhere in text.
func (p *Pattern) Matches(ctx context.Context, text string) (bool, error) {
	m := p.matcher(ctx, text)
	defer m.release()
	if p.hasBackReferences {
		return m.find(0, true), m.err
	}
	return m.search(0, true).Found(), m.err
}

// Each visits the matches that start at or after an offset and do not overlap,
// until visit returns false. A match is its own span and then, if withGroups is
// set, those of the groups. It lasts only for the call.
func (p *Pattern) Each(ctx context.Context, text string, from int, withGroups bool, visit func(match []Span) bool) error {
	m := p.matcher(ctx, text)
	defer m.release()
	for m.find(from, withGroups) && m.err == nil && visit(m.spans) {
		if from = m.spans[0].End; from == m.spans[0].Start {
			if from == len(text) {
				break
			}
			_, from = m.characterAt(from, forward)
		}
	}
	return m.err
}

var errTooComplex = invalid("regular expression is too complex")

func invalid(reason string) error {
	return sqlerr.New(sqlerr.InvalidRegularExpression, "invalid regular expression: %s", reason)
}

func unsupported(construct string) error {
	return sqlerr.Unsupported("%s in a regular expression", construct)
}
