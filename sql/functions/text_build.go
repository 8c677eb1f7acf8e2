package functions

import (
	"cmp"
	"slices"
	"strings"

	"github.com/eddydb/eddy/sql/types"
)

// addTextBuildFunctions adds the functions that make longer strings, and so must respect types.MaxValueSize.
func addTextBuildFunctions(r *Registry) {
	text, integer := types.Text, types.Int4
	r.Add(
		pure("||", takes(text, text), text, binaryValue(joinTwo)),
		Function{Name: "||", Args: takes(text, types.AnyNonArray), Result: text, Specialize: specializeJoin(1)},
		Function{Name: "||", Args: takes(types.AnyNonArray, text), Result: text, Specialize: specializeJoin(0)},
		Function{
			Name: "concat", Args: takes(types.Any), Variadic: true, Result: text,
			Volatility: Stable, CalledOnNull: true, Specialize: specializeConcat,
		},
		Function{
			Name: "concat_ws", Args: takes(text, types.Any), Variadic: true, Result: text,
			Volatility: Stable, CalledOnNull: true, Specialize: specializeConcatWithSeparator,
		},
		pure("repeat", takes(text, integer), text, repeatText),
		pure("translate", takes(text, text, text), text, translateText),
		collatedFor(forSearch, pure("replace", takes(text, text, text), text, replaceText)),
		Function{
			Name: "string_agg", Args: takes(text, text), Result: text, CalledOnNull: true,
			Aggregate: func() Accumulator { return new(stringAggregate) },
		},
	)
	for _, args := range [][]*types.Type{{text, integer}, {text, integer, text}} {
		r.Add(pure("lpad", args, text, padText(true)), pure("rpad", args, text, padText(false)))
	}
}

func joinTwo(a, b types.Value) (types.Value, error) {
	if len(a.Str())+len(b.Str()) > types.MaxValueSize {
		return types.Null, errValueTooLarge
	}
	return types.NewString(a.Str() + b.Str()), nil
}

// specializeJoin casts one operand of || to text.
func specializeJoin(other int) func(*Function) error {
	return func(f *Function) error {
		cast := f.registry.FindCast(f.Args[other], types.Text, Explicit)
		f.Volatility = cast.Volatility
		f.Scalar = func(ctx *Context, args []types.Value) (_ types.Value, err error) {
			operands := [2]types.Value(args)
			if cast.Convert != nil {
				operands[other], err = cast.Convert(ctx, args[other:other+1])
			}
			if err != nil {
				return types.Null, err
			}
			return joinTwo(operands[0], operands[1])
		}
		return nil
	}
}

func specializeConcat(f *Function) error {
	argTypes := slices.Clone(f.Args)
	f.Scalar = func(ctx *Context, args []types.Value) (types.Value, error) {
		return joinPresent(ctx, "", argTypes, args)
	}
	return nil
}

func specializeConcatWithSeparator(f *Function) error {
	argTypes := slices.Clone(f.Args)
	f.Scalar = func(ctx *Context, args []types.Value) (types.Value, error) {
		if args[0].IsNull() {
			return types.Null, nil
		}
		return joinPresent(ctx, args[0].Str(), argTypes[1:], args[1:])
	}
	return nil
}

// joinPresent joins the text forms of the values that are not NULL.
func joinPresent(ctx *Context, separator string, argTypes []*types.Type, args []types.Value) (types.Value, error) {
	parts, size := make([]string, 0, len(args)), -len(separator)
	for i, v := range args {
		switch {
		case v.IsNull():
			continue
		case argTypes[i].Category == types.CategoryString:
			parts = append(parts, v.Str())
		default:
			parts = append(parts, argTypes[i].Text(&ctx.Env, v))
		}
		size += len(separator) + len(parts[len(parts)-1])
	}
	if err := ctx.checkTextSize(size); err != nil {
		return types.Null, err
	}
	return types.NewString(strings.Join(parts, separator)), nil
}

func repeatText(ctx *Context, args []types.Value) (types.Value, error) {
	s, times := args[0].Str(), max(int(args[1].Int()), 0)
	if err := ctx.checkTextSize(len(s) * times); err != nil {
		return types.Null, err
	}
	return types.NewString(strings.Repeat(s, times)), nil
}

func replaceText(ctx *Context, args []types.Value) (types.Value, error) {
	s := args[0].Str()
	from := args[1].Str()
	to := args[2].Str()
	if from == "" {
		return args[0], nil
	}
	if len(to) > len(from) {
		if err := ctx.checkTextSize(len(s) + strings.Count(s, from)*(len(to)-len(from))); err != nil {
			return types.Null, err
		}
	}
	return types.NewString(strings.ReplaceAll(s, from, to)), nil
}

func padText(onLeft bool) Scalar {
	return func(ctx *Context, args []types.Value) (types.Value, error) {
		width, fill := args[1].Int(), " "
		if len(args) == 3 {
			fill = args[2].Str()
		}
		s, _ := types.SplitAtCharacter(args[0].Str(), width)
		missing := width - characterCount(s)
		if missing <= 0 || fill == "" {
			return partOf(args[0], s), nil
		}
		times := int(missing / characterCount(fill))
		remainder, _ := types.SplitAtCharacter(fill, missing%characterCount(fill))
		if err := ctx.checkTextSize(len(s) + times*len(fill) + len(remainder)); err != nil {
			return types.Null, err
		}
		if onLeft {
			return types.NewString(strings.Repeat(fill, times) + remainder + s), nil
		}
		return types.NewString(s + strings.Repeat(fill, times) + remainder), nil
	}
}

// stringAggregate skips a NULL value, and reads a NULL separator as empty.
type stringAggregate struct {
	joined  strings.Builder
	started bool
}

func (a *stringAggregate) Add(_ *Context, args []types.Value) error {
	if args[0].IsNull() {
		return nil
	}
	separator := ""
	if a.started && !args[1].IsNull() {
		separator = args[1].Str()
	}
	if a.joined.Len()+len(separator)+len(args[0].Str()) > types.MaxValueSize {
		return errValueTooLarge
	}
	a.started = true
	a.joined.WriteString(separator)
	a.joined.WriteString(args[0].Str())
	return nil
}

func (a *stringAggregate) Result(*Context) (types.Value, error) {
	if !a.started {
		return types.Null, nil
	}
	return types.NewString(a.joined.String()), nil
}

func translateText(_ *Context, args []types.Value) (types.Value, error) {
	to, replacements := []rune(args[2].Str()), map[rune]rune{}
	for i, r := range slices.Backward([]rune(args[1].Str())) { // so that the first mention counts
		replacements[r] = -1
		if i < len(to) {
			replacements[r] = to[i]
		}
	}
	translated := strings.Map(func(r rune) rune { return cmp.Or(replacements[r], r) }, args[0].Str())
	if len(translated) > types.MaxValueSize {
		return types.Null, errValueTooLarge
	}
	return types.NewString(translated), nil
}
