package functions

import (
	"strings"
	"unicode/utf8"

	"github.com/eddydb/eddy/sql/ctype"
	"github.com/eddydb/eddy/sql/parser"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
)

func addQuoteFunctions(r *Registry) {
	text := types.Text
	r.Add(
		pure("quote_ident", takes(text), text, rewriting(parser.QuoteIdentifier)),
		pure("parse_ident", takes(text), text.Array, parseIdentifiers),
		pure("parse_ident", takes(text, types.Bool), text.Array, parseIdentifiers),
	)
	for _, t := range takes(text, types.Any) {
		r.Add(
			Function{Name: "quote_literal", Args: takes(t), Result: text, Specialize: specializeQuote},
			Function{Name: "quote_nullable", Args: takes(t), Result: text, CalledOnNull: true, Specialize: specializeQuote},
		)
	}
	r.NameParameters("str strict=true", "parse_ident")
}

func specializeQuote(f *Function) error {
	toText := firstArgument
	if cast := f.registry.FindCast(f.Args[0], types.Text, Explicit); f.Args[0] != types.Text && cast.Convert != nil {
		toText = cast.Convert
		f.Volatility = cast.Volatility
	}
	f.Scalar = func(ctx *Context, args []types.Value) (types.Value, error) {
		if args[0].IsNull() {
			return types.NewString("NULL"), nil
		}
		text, err := toText(ctx, args)
		if err != nil {
			return types.Null, err
		}
		return sized(parser.QuoteLiteral(text.Str()))
	}
	return nil
}

// parseIdentifiers splits a qualified name. Unless it is strict, anything may follow the name.
func parseIdentifiers(ctx *Context, args []types.Value) (types.Value, error) {
	const blanks = " \t\n\r\f"
	invalid := sqlerr.New(sqlerr.InvalidParameterValue, `string is not a valid identifier: "%s"`, args[0].Str())
	return gather(ctx, func(emit func(types.Value) error) error {
		for rest, afterDot := args[0].Str(), false; ; {
			name, after, problem := cutIdentifier(strings.TrimLeft(rest, blanks))
			switch {
			case problem != "":
				return invalid.WithDetail("%s", problem)
			case name == "" && strings.HasPrefix(after, "."):
				return invalid.WithDetail(`No valid identifier before ".".`)
			case name == "" && afterDot:
				return invalid.WithDetail(`No valid identifier after ".".`)
			case name == "":
				return invalid
			}
			if err := emit(partOf(args[0], name)); err != nil {
				return err
			}
			rest, afterDot = strings.CutPrefix(strings.TrimLeft(after, blanks), ".")
			if afterDot {
				continue
			}
			if strict := len(args) == 1 || args[1].Bool(); strict && rest != "" {
				return invalid
			}
			return nil
		}
	})
}

// cutIdentifier returns an empty name if text starts with none.
func cutIdentifier(text string) (name, rest, problem string) {
	if !strings.HasPrefix(text, `"`) {
		rest = strings.TrimLeftFunc(text, func(r rune) bool { return ctype.ASCII.IsAlnum(r) || r == '_' || r == '$' || r >= utf8.RuneSelf })
		if strings.IndexAny(text, "0123456789$") == 0 {
			rest = text
		}
		return ctype.ASCII.Lower(text[:len(text)-len(rest)]), rest, ""
	}
	for rest = text; strings.HasPrefix(rest, `"`); {
		var closed bool
		_, rest, closed = strings.Cut(rest[1:], `"`)
		if !closed {
			return "", "", "String has unclosed double quotes."
		}
	}
	if name = text[1 : len(text)-len(rest)-1]; name == "" {
		return "", "", "Quoted identifier must not be empty."
	}
	return strings.ReplaceAll(name, `""`, `"`), rest, ""
}
