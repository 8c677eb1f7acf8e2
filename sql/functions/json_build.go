package functions

import (
	"slices"

	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
)

func init() {
	anything := takes(types.Any)
	register(
		Function{Name: "to_json", Args: anything, Result: types.JSON, Volatility: Stable, Specialize: buildingJSON(writeJSONScalar)},
		Function{
			Name: "json_agg", Args: anything, Result: types.JSON, Volatility: Stable, CalledOnNull: true,
			Specialize: func(f *Function) error {
				element := f.Args[0]
				f.Aggregate = func() Accumulator { return &jsonAggregate{element: element} }
				return nil
			},
		},
	)
	for name, write := range map[string]jsonLayout{"json_build_array": writeJSONArray, "json_build_object": writeJSONObject} {
		for _, args := range [][]*types.Type{nil, anything} {
			register(Function{
				Name: name, Args: args, Variadic: args != nil, Result: types.JSON,
				Volatility: Stable, CalledOnNull: true, Specialize: buildingJSON(write),
			})
		}
	}
}

// jsonWriter builds a document, and writes no more values after an error.
type jsonWriter struct {
	document []byte
	err      error
}

func (w *jsonWriter) punctuate(s string) { w.document = append(w.document, s...) }

func (w *jsonWriter) value(ctx *Context, t *types.Type, v types.Value) {
	size := 0 // only a string is large enough to measure beforehand
	switch {
	case v.Kind() != types.KindString:
	case t == types.JSON:
		size = len(v.Str())
	default:
		size = types.JSONStringSize(v.Str())
	}
	switch {
	case w.err != nil:
	case len(w.document)+size > types.MaxValueSize:
		w.err = errValueTooLarge
	case v.IsNull():
		w.punctuate("null")
	default:
		w.document = t.AppendJSON(&ctx.Env, w.document, v)
	}
}

// key writes a value's JSON form, in quotes if it has none.
func (w *jsonWriter) key(ctx *Context, t *types.Type, v types.Value) {
	start := len(w.document)
	switch {
	case v.IsNull():
		w.err = sqlerr.New(sqlerr.NullValueNotAllowed, "null value not allowed for object key")
	case t == types.JSON:
		w.err = sqlerr.New(sqlerr.InvalidParameterValue, "key value must be scalar, not array, composite, or json")
	}
	if w.value(ctx, t, v); w.err == nil && w.document[start] != '"' {
		w.document = append(slices.Insert(w.document, start, '"'), '"')
	}
}

// result leaves the writer as it is, so that more can follow.
func (w *jsonWriter) result(closing string) (types.Value, error) {
	switch {
	case w.err != nil:
		return types.Null, w.err
	case len(w.document)+len(closing) > types.MaxValueSize:
		return types.Null, errValueTooLarge
	}
	return types.NewString(string(w.document) + closing), nil
}

// jsonLayout makes a document of a call's arguments.
type jsonLayout func(ctx *Context, argTypes []*types.Type, args []types.Value) (types.Value, error)

func buildingJSON(layout jsonLayout) func(*Function) error {
	return func(f *Function) error {
		argTypes := slices.Clone(f.Args)
		f.Scalar = func(ctx *Context, args []types.Value) (types.Value, error) { return layout(ctx, argTypes, args) }
		return nil
	}
}

func writeJSONScalar(ctx *Context, argTypes []*types.Type, args []types.Value) (types.Value, error) {
	var w jsonWriter
	w.value(ctx, argTypes[0], args[0])
	return w.result("")
}

func writeJSONArray(ctx *Context, argTypes []*types.Type, args []types.Value) (types.Value, error) {
	w := jsonWriter{document: []byte("[")}
	for i, v := range args {
		if i > 0 {
			w.punctuate(", ")
		}
		w.value(ctx, argTypes[i], v)
	}
	return w.result("]")
}

func writeJSONObject(ctx *Context, argTypes []*types.Type, args []types.Value) (types.Value, error) {
	if len(args)%2 != 0 {
		return types.Null, sqlerr.New(sqlerr.InvalidParameterValue, "argument list must have even number of elements").
			WithHint("The arguments of json_build_object() must consist of alternating keys and values.")
	}
	w := jsonWriter{document: []byte("{")}
	for i := 0; i < len(args) && w.err == nil; i += 2 {
		if i > 0 {
			w.punctuate(", ")
		}
		w.key(ctx, argTypes[i], args[i])
		w.punctuate(" : ")
		w.value(ctx, argTypes[i+1], args[i+1])
	}
	return w.result("}")
}

type jsonAggregate struct {
	element *types.Type
	writer  jsonWriter
}

func (a *jsonAggregate) Add(ctx *Context, args []types.Value) error {
	if a.writer.document == nil {
		a.writer.punctuate("[")
	} else {
		a.writer.punctuate(", ")
	}
	a.writer.value(ctx, a.element, args[0])
	return a.writer.err
}

func (a *jsonAggregate) Result(*Context) (types.Value, error) {
	if a.writer.document == nil {
		return types.Null, nil
	}
	return a.writer.result("]")
}
