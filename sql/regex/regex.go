// Package regex runs PostgreSQL's regular expressions, as the C locale reads
// them, on Go's linear-time engine. It translates each construct, and refuses
// those that Go's engine lacks or would answer differently.
package regex

import (
	"context"
	"io"
	"regexp"
	"strings"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/eddydb/eddy/sql/sqlerr"
)

// MaxPatternSize bounds the bytes of a pattern.
const MaxPatternSize = 1 << 20

const (
	cachedPatterns = 256
	// maxCachedSize keeps the largest programs out of the cache.
	maxCachedSize = 16 << 10
)

// Pattern is a compiled expression. It is safe for concurrent use.
type Pattern struct {
	compiled *regexp.Regexp
	// These make it a matter of dialect which text a match or a group covers.
	hasLazyQuantifier, hasChoice bool
}

type cacheKey struct {
	source     string
	ignoreCase bool
}

var cache, _ = lru.New[cacheKey, *Pattern](cachedPatterns) // fails only for a size below 1

// Compile returns the pattern, from a cache if it was used lately.
func Compile(source string, ignoreCase bool) (*Pattern, error) {
	key := cacheKey{source, ignoreCase}
	if p, ok := cache.Get(key); ok {
		return p, nil
	}
	if len(source) > MaxPatternSize {
		return nil, sqlerr.New(sqlerr.ProgramLimitExceeded, "regular expression is longer than %d bytes", MaxPatternSize)
	}
	t := translator{rest: source, ignoreCase: ignoreCase}
	if err := t.translate(); err != nil {
		return nil, err
	}
	compiled, err := regexp.Compile(string(t.out))
	if err != nil { // the syntax is sound, so it is the size
		return nil, invalid("regular expression is too complex")
	}
	compiled.Longest()
	p := &Pattern{compiled: compiled, hasLazyQuantifier: t.hasLazyQuantifier, hasChoice: t.hasChoice}
	if len(source) <= maxCachedSize {
		cache.Add(key, p)
	}
	return p, nil
}

// Matches reports whether the pattern matches anywhere in s.
func (p *Pattern) Matches(ctx context.Context, s string) (bool, error) {
	if p.mayTakeLong(s) {
		matched := p.compiled.MatchReader(cancellableText{ctx, strings.NewReader(s)})
		return matched, context.Cause(ctx)
	}
	return p.compiled.MatchString(s), nil
}

// Extract returns the text of the first group in the first match, or of the
// whole match if the pattern has no group.
func (p *Pattern) Extract(ctx context.Context, s string) (part string, found bool, err error) {
	group := min(p.compiled.NumSubexp(), 1)
	switch {
	case p.hasLazyQuantifier:
		return "", false, sqlerr.Unsupported("extracting text with a non-greedy quantifier")
	case group > 0 && p.hasChoice:
		return "", false, sqlerr.Unsupported("extracting a group from a pattern with alternatives or quantified groups")
	}
	var bounds []int
	if p.mayTakeLong(s) {
		bounds = p.compiled.FindReaderSubmatchIndex(cancellableText{ctx, strings.NewReader(s)})
		err = context.Cause(ctx)
	} else {
		bounds = p.compiled.FindStringSubmatchIndex(s)
	}
	if err != nil || bounds == nil || bounds[2*group] < 0 {
		return "", false, err
	}
	return s[bounds[2*group]:bounds[2*group+1]], true, nil
}

// mayTakeLong decides for the slower way to match, which can be cancelled.
func (p *Pattern) mayTakeLong(s string) bool { return len(s)*len(p.compiled.String()) > 1<<26 }

// cancellableText ends early once its context is done.
type cancellableText struct {
	ctx  context.Context
	text io.RuneReader
}

func (c cancellableText) ReadRune() (rune, int, error) {
	if err := c.ctx.Err(); err != nil {
		return 0, 0, err
	}
	return c.text.ReadRune()
}

func invalid(reason string) error {
	return sqlerr.New(sqlerr.InvalidRegularExpression, "invalid regular expression: %s", reason)
}

func unsupported(construct string) error {
	return sqlerr.Unsupported("%s in a regular expression", construct)
}
