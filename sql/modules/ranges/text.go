package ranges

import (
	"slices"
	"strings"

	"github.com/eddydb/eddy/sql/modules/typed"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
)

// reader reads the text of a range or a multirange.
type reader struct {
	env *types.Env
	// kind, range or multirange, and text are for messages.
	kind, text string
	rest       string
}

func (r *reader) fail(detail string) {
	sqlerr.Abort(sqlerr.New(sqlerr.InvalidTextRepresentation, "malformed %s literal: \"%s\"", r.kind, r.text).WithDetail("%s", detail))
}

func (r *reader) skipBlanks() { r.rest = strings.TrimLeft(r.rest, typed.Blanks) }

// accept takes a word, in any case, after any blanks.
func (r *reader) accept(word string) bool {
	r.skipBlanks()
	found := len(r.rest) >= len(word) && strings.EqualFold(r.rest[:len(word)], word)
	if found {
		r.rest = r.rest[len(word):]
	}
	return found
}

func (r *reader) next() byte {
	if r.rest == "" {
		r.fail("Unexpected end of input.")
	}
	c := r.rest[0]
	r.rest = r.rest[1:]
	return c
}

// bound returns the text of one, or nil for none, and the character that ends it.
func (r *reader) bound() (text []byte, end byte) {
	for quoted := false; ; {
		switch c := r.next(); {
		case !quoted && strings.IndexByte(",)]", c) >= 0:
			return text, c
		case c == '\\', c == '"' && quoted && strings.HasPrefix(r.rest, `"`):
			text = append(text, r.next())
		case c == '"':
			quoted = !quoted
			text = slices.Grow(text, 1) // so that it is no longer nil
		default:
			text = append(text, c)
		}
	}
}

func (r *reader) oneRange(f *family) Set {
	if r.accept("empty") {
		return nil
	}
	hasLower := r.accept("[")
	if !hasLower && !r.accept("(") {
		r.fail("Missing left parenthesis or bracket.")
	}
	lower, end := r.bound()
	if end != ',' {
		r.fail("Missing comma after lower bound.")
	}
	upper, end := r.bound()
	if end == ',' {
		r.fail("Too many commas.")
	}
	if r.kind == "range" {
		r.finish("Junk after right parenthesis or bracket.")
	}
	value := func(text []byte) types.Value {
		if text == nil {
			return types.Null
		}
		return typed.Must(f.subtype.Parse(r.env, string(text)))
	}
	return f.between(value(lower), value(upper), hasLower, end == ']')
}

func (r *reader) finish(detail string) {
	r.skipBlanks()
	if r.rest != "" {
		r.fail(detail)
	}
}

func (f *family) parseRange(env *types.Env, text string) Set {
	r := &reader{env, "range", text, text}
	set := r.oneRange(f)
	r.finish(`Junk after "empty" key word.`)
	return set
}

func (f *family) parseMultirange(env *types.Env, text string) Set {
	r := &reader{env, "multirange", text, text}
	if !r.accept("{") {
		r.fail("Missing left brace.")
	}
	var spans []Span
	for first := true; !r.accept("}"); first = false {
		if !first && !r.accept(",") {
			r.fail("Expected comma or end of multirange.")
		}
		spans = append(spans, r.oneRange(f)...)
	}
	r.finish("Junk after closing right brace.")
	return normalized(spans)
}

func (f *family) formatRange(env *types.Env, s Set) string {
	if len(s) == 0 {
		return "empty"
	}
	bound := func(c Cut) string {
		if c.Infinity != 0 {
			return ""
		}
		text := f.subtype.Text(env, c.Value)
		if strings.ContainsAny(text, " ,") { // no subtype writes a quote or a bracket
			return `"` + text + `"`
		}
		return text
	}
	opening, closing := "(", ")"
	if s[0].hasLower() {
		opening = "["
	}
	if s[0].hasUpper() {
		closing = "]"
	}
	return opening + bound(s[0].Lower) + "," + bound(s[0].Upper) + closing
}

func (f *family) formatMultirange(env *types.Env, s Set) string {
	return "{" + strings.Join(typed.Map(s, func(span Span) string { return f.formatRange(env, Set{span}) }), ",") + "}"
}
