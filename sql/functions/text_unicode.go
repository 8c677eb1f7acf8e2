package functions

import (
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/eddydb/eddy/sql/ctype"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
)

func addTextUnicodeFunctions(r *Registry) {
	text := types.Text
	r.Add(pure("unistr", takes(text), text, unescapeUnicode))
	for _, args := range [][]*types.Type{{text}, {text, text}} {
		r.Add(
			pure("normalize", args, text, inNormalForm(func(form norm.Form, s string) (types.Value, error) {
				return sized(form.String(s))
			})),
			pure("is_normalized", args, types.Bool, inNormalForm(func(form norm.Form, s string) (types.Value, error) {
				return types.NewBool(form.IsNormalString(s)), nil
			})),
		)
	}
}

var normalForms = map[string]norm.Form{"nfc": norm.NFC, "nfd": norm.NFD, "nfkc": norm.NFKC, "nfkd": norm.NFKD}

func inNormalForm(apply func(norm.Form, string) (types.Value, error)) Scalar {
	return func(_ *Context, args []types.Value) (types.Value, error) {
		if len(args) == 1 {
			return apply(norm.NFC, args[0].Str())
		}
		form, known := normalForms[ctype.ASCII.Lower(args[1].Str())]
		if !known {
			return types.Null, sqlerr.New(sqlerr.InvalidParameterValue, "invalid normalization form: %s", args[1].Str())
		}
		return apply(form, args[0].Str())
	}
}

func unescapeUnicode(_ *Context, args []types.Value) (types.Value, error) {
	var out strings.Builder
	for rest := args[0].Str(); ; {
		plain, after, escaped := strings.Cut(rest, `\`)
		out.WriteString(plain)
		if !escaped {
			return types.NewString(out.String()), nil
		}
		r, after, err := cutUnicodeEscape(after)
		if err == nil && utf16.IsSurrogate(r) {
			var second rune
			if next, paired := strings.CutPrefix(after, `\`); paired {
				second, after, err = cutUnicodeEscape(next)
			}
			if r = utf16.DecodeRune(r, second); err == nil && r == utf8.RuneError {
				err = sqlerr.New(sqlerr.SyntaxError, "invalid Unicode surrogate pair")
			}
		}
		if err != nil {
			return types.Null, err
		}
		out.WriteRune(r)
		rest = after
	}
}

// cutUnicodeEscape reads what follows a backslash.
func cutUnicodeEscape(text string) (r rune, rest string, _ error) {
	if rest, doubled := strings.CutPrefix(text, `\`); doubled {
		return '\\', rest, nil
	}
	size := 4
	if form := strings.Index("u+U", text[:min(1, len(text))]); text != "" && form >= 0 {
		size = 4 + 2*form
		text = text[1:]
	}
	code, err := strconv.ParseUint(text[:min(size, len(text))], 16, 32)
	switch {
	case err != nil || len(text) < size:
		return 0, "", sqlerr.New(sqlerr.SyntaxError, "invalid Unicode escape").
			WithHint(`Unicode escapes must be \XXXX, \+XXXXXX, \uXXXX, or \UXXXXXXXX.`)
	case code == 0 || code > utf8.MaxRune:
		return 0, "", sqlerr.New(sqlerr.InvalidParameterValue, "invalid Unicode code point: %04X", code)
	}
	return rune(code), text[size:], nil
}
