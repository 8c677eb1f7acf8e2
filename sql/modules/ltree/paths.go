package ltree

import (
	"context"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/eddydb/eddy/sql/ctype"
	"github.com/eddydb/eddy/sql/modules/typed"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
)

// The limits of a path or a pattern.
const (
	MaxLabels      = 65535
	MaxLabelLength = 255
)

// Path is a list of labels.
type Path []string

// Type is held as its text. Paths sort label by label, so those beneath one follow it.
var Type = typed.Type[Path]{Get: getPath, Put: putPath}.Define(types.Type{
	OID: 4926, ArrayOID: 4927, Name: "ltree", Ordered: true,
	Order: types.OrderBy(func(v types.Value) types.Value { return types.NewString(strings.ReplaceAll(v.Str(), ".", "\x01")) }),
}, typed.Forms[Path]{Parse: parsePath, Format: func(_ *types.Env, p Path) string { return p.String() }})

func (p Path) String() string { return strings.Join(p, ".") }

func getPath(v types.Value) Path {
	if v.Str() == "" {
		return nil
	}
	return strings.Split(v.Str(), ".")
}

func putPath(p Path) types.Value {
	checkCount(len(p))
	return types.NewString(p.String())
}

func checkCount(labels int) {
	if labels > MaxLabels {
		typed.Fail(sqlerr.ProgramLimitExceeded, "number of labels (%d) exceeds the maximum allowed (%d)", labels, MaxLabels)
	}
}

// scanner reads the text of any of the three types.
type scanner struct {
	kind, text string
	at         int
}

func (s *scanner) done() bool { return s.at == len(s.text) }

func (s *scanner) accept(c byte) bool {
	if s.done() || s.text[s.at] != c {
		return false
	}
	s.at++
	return true
}

func (s *scanner) expect(c byte) {
	if !s.accept(c) {
		s.fail()
	}
}

func (s *scanner) take(belongs func(rune) bool) string {
	rest := s.text[s.at:]
	taken := rest[:len(rest)-len(strings.TrimLeftFunc(rest, belongs))]
	s.at += len(taken)
	return taken
}

func (s *scanner) fail() {
	if s.done() {
		sqlerr.Abort(sqlerr.New(sqlerr.SyntaxError, "%s syntax error", s.kind).WithDetail("Unexpected end of input."))
	}
	typed.Fail(sqlerr.SyntaxError, "%s syntax error at character %d", s.kind, utf8.RuneCountInString(s.text[:s.at])+1)
}

func (s *scanner) label() string {
	label := s.take(func(r rune) bool { return r == '-' || ctype.Unicode.IsWord(r) })
	if label == "" {
		s.fail()
	}
	if utf8.RuneCountInString(label) > MaxLabelLength {
		typed.Fail(sqlerr.NameTooLong, "label string is too long")
	}
	return label
}

// dotted reads the whole text as items with dots between them.
func dotted[T any](kind, text string, item func(*scanner) T) []T {
	checkCount(strings.Count(text, ".") + 1)
	s := &scanner{kind: kind, text: text}
	items := []T{item(s)}
	for !s.done() {
		s.expect('.')
		items = append(items, item(s))
	}
	return items
}

func parsePath(_ *types.Env, text string) Path {
	if text == "" {
		return nil
	}
	return dotted("ltree", text, (*scanner).label)
}

func isAncestor(p, other Path) bool { return len(p) <= len(other) && slices.Equal(p, other[:len(p)]) }

// between returns the labels from one position up to another.
func between(p Path, start, end int64) Path {
	if start < 0 || start >= int64(len(p)) || start > end {
		typed.Fail(sqlerr.InvalidParameterValue, "invalid positions")
	}
	return p[start:min(end, int64(len(p)))]
}

// subpath counts a negative start from the end, and leaves off so many labels for a negative count.
func subpath(p Path, start, count int64) Path {
	length := int64(len(p))
	if start < 0 {
		start += length
	}
	if count < 0 {
		return between(p, start, length+count)
	}
	return between(p, start, start+count)
}

func index(cancel context.Context, p, part Path, start int64) int64 {
	if start < 0 {
		start = max(start+int64(len(p)), 0)
	}
	for i := int(start); i < len(p) && len(part) > 0; i++ {
		typed.Poll(cancel, i)
		if isAncestor(part, p[i:]) {
			return int64(i)
		}
	}
	return -1
}

// commonAncestor returns the longest path that is above each, or NULL.
func commonAncestor(paths []Path) types.Value {
	var common Path
	for i, p := range paths {
		if len(p) == 0 {
			return types.Null
		}
		parent := p[:len(p)-1]
		if i == 0 {
			common = parent
		}
		shared := 0
		for shared < min(len(common), len(parent)) && common[shared] == parent[shared] {
			shared++
		}
		common = common[:shared]
	}
	if len(paths) == 0 {
		return types.Null
	}
	return putPath(common)
}
