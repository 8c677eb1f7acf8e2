package functions

import (
	"github.com/eddydb/eddy/sql/regex"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
)

func init() {
	text := types.Text
	registerMatchOperators("~", matchRegex)
	register(
		pure("substring", takes(text, text), text, substringByRegex),
		Function{Name: "substring", Args: takes(text, text, text), Result: text, Specialize: func(*Function) error {
			return sqlerr.Unsupported("substring with a SIMILAR pattern")
		}},
	)
}

func matchRegex(ctx *Context, s, source string, ignoreCase bool) (bool, error) {
	pattern, err := regex.Compile(source, ignoreCase)
	if err != nil {
		return false, err
	}
	return pattern.Matches(ctx.Cancel, s)
}

func substringByRegex(ctx *Context, args []types.Value) (types.Value, error) {
	pattern, err := regex.Compile(args[1].Str(), false)
	if err != nil {
		return types.Null, err
	}
	part, found, err := pattern.Extract(ctx.Cancel, args[0].Str())
	if !found {
		return types.Null, err
	}
	return partOf(args[0], part), nil
}
