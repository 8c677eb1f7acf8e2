package functions

import (
	"slices"
	"strings"

	"github.com/eddydb/eddy/sql/types"
)

// addArrayStringsFunctions adds the functions between arrays and delimited text.
func addArrayStringsFunctions(r *Registry) {
	text := types.Text
	for _, rest := range [][]*types.Type{{text}, {text, text}} {
		r.Add(
			Function{
				Name: "array_to_string", Args: slices.Concat(takes(types.AnyArray), rest), Result: text,
				Volatility: Stable, CalledOnNull: true, Specialize: specializeArrayToString,
			},
			collatedFor(forSearch, onNull(pure("string_to_array", slices.Concat(takes(text), rest), text.Array, stringToArray))),
			Function{
				Name: "string_to_table", Args: slices.Concat(takes(text), rest), Result: text, CalledOnNull: true,
				Collated: forSearch, Generator: stringToTable,
			},
		)
	}
}

func specializeArrayToString(f *Function) error {
	element := f.Args[0].Element
	f.Scalar = func(ctx *Context, args []types.Value) (types.Value, error) {
		if args[0].IsNull() || args[1].IsNull() {
			return types.Null, nil
		}
		var joined []byte
		separator, showsNull := "", len(args) == 3 && !args[2].IsNull()
		for _, item := range args[0].List().Items {
			switch {
			case !item.IsNull():
				joined = element.AppendText(&ctx.Env, append(joined, separator...), item)
			case showsNull:
				joined = append(append(joined, separator...), args[2].Str()...)
			default:
				continue
			}
			separator = args[1].Str()
			if len(joined) > types.MaxValueSize {
				return types.Null, errValueTooLarge
			}
		}
		return types.NewString(string(joined)), nil
	}
	return nil
}

func stringToArray(ctx *Context, args []types.Value) (types.Value, error) {
	if args[0].IsNull() {
		return types.Null, nil
	}
	return gather(ctx, func(emit func(types.Value) error) error { return stringToTable(ctx, args, emit) })
}

// stringToTable splits into characters at a NULL delimiter, and not at all at an empty one.
func stringToTable(_ *Context, args []types.Value, emit func(types.Value) error) error {
	if args[0].IsNull() || args[0].Str() == "" {
		return nil
	}
	parts := slices.Values([]string{args[0].Str()})
	if args[1].IsNull() {
		parts = strings.SplitSeq(args[0].Str(), "")
	} else if args[1].Str() != "" {
		parts = strings.SplitSeq(args[0].Str(), args[1].Str())
	}
	var nullText types.Value
	if len(args) == 3 {
		nullText = args[2]
	}
	for part := range parts {
		v := types.NewString(part)
		if types.Text.Order.Compare(v, nullText) == 0 {
			v = types.Null
		}
		if err := emit(v); err != nil {
			return err
		}
	}
	return nil
}
