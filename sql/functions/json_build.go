package functions

import (
	"slices"

	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
)

func addJSONBuildFunctions(r *Registry) {
	for _, j := range jsonFlavors {
		r.Add(
			Function{
				Name: "to_" + j.Name, Args: takes(types.AnyElement), Result: j.Type, Volatility: Stable,
				Specialize: buildingJSON(j.convert),
			},
			pure(j.Name+"_object", takes(types.Text.Array), j.Type, j.objectOfPairs),
			pure(j.Name+"_object", takes(types.Text.Array, types.Text.Array), j.Type, j.objectOfArrays),
		)
		for name, layout := range map[string]jsonLayout{"_build_array": j.array(JSONRules{}), "_build_object": j.object(JSONRules{})} {
			for _, args := range [][]*types.Type{nil, takes(types.Any)} {
				r.Add(Function{
					Name: j.Name + name, Args: args, Variadic: args != nil, Result: j.Type,
					Volatility: Stable, CalledOnNull: true, Specialize: buildingJSON(layout),
				})
			}
		}
	}
	for name, list := range map[string]*types.Type{"array_to_json": types.AnyArray, "row_to_json": types.AnyRecord} {
		for _, args := range [][]*types.Type{takes(list), takes(list, types.Bool)} {
			r.Add(Function{Name: name, Args: args, Result: types.JSON, Volatility: Stable, Specialize: buildingJSON(listToJSON)})
		}
	}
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

func (j jsonFlavor) convert(ctx *Context, argTypes []*types.Type, args []types.Value) (types.Value, error) {
	w := jsonWriter{flavor: j}
	w.value(ctx, argTypes[0], args[0])
	return w.enclosed("", "")
}

// listToJSON can break the line between the outermost parts of an array or a record.
func listToJSON(ctx *Context, argTypes []*types.Type, args []types.Value) (types.Value, error) {
	if len(args) == 1 || !args[1].Bool() {
		return plainJSON.convert(ctx, argTypes, args)
	}
	w := jsonWriter{flavor: plainJSON}
	t := argTypes[0]
	list := args[0].List()
	for i, stride := 0, list.Stride(); i < len(list.Items); i += stride {
		switch w.next(",\n "); {
		case t.IsRecord():
			w.document = append(types.AppendJSONString(w.document, t.Fields[i].Name), ':')
			w.value(ctx, t.Fields[i].Type.Type, list.Items[i])
		case len(list.Dims) > 1:
			w.value(ctx, t, types.NewList(types.List{Items: list.Items[i : i+stride], Dims: list.Dims[1:]}))
		default:
			w.value(ctx, t.Element, list.Items[i])
		}
	}
	if t.IsRecord() {
		return w.enclosed("{", "}")
	}
	return w.enclosed("[", "]")
}

func (j jsonFlavor) array(rules JSONRules) jsonLayout {
	return func(ctx *Context, argTypes []*types.Type, args []types.Value) (types.Value, error) {
		w := jsonWriter{flavor: j}
		for i, v := range args {
			if !rules.AbsentOnNull || !v.IsNull() {
				w.next(", ")
				w.value(ctx, argTypes[i], v)
			}
		}
		return w.enclosed("[", "]")
	}
}

func (j jsonFlavor) object(rules JSONRules) jsonLayout {
	return func(ctx *Context, argTypes []*types.Type, args []types.Value) (types.Value, error) {
		if len(args)%2 != 0 {
			return types.Null, invalidParameter("argument list must have even number of elements").
				WithHint("The arguments of %s_build_object() must consist of alternating keys and values.", j.Name)
		}
		w := jsonObjectWriter{jsonWriter: jsonWriter{flavor: j}, rules: rules}
		for i := 0; i < len(args); i += 2 {
			if j.canonical && args[i].IsNull() {
				return types.Null, invalidParameter("argument %d: key must not be null", i+1)
			}
			if err := w.member(ctx, argTypes[i:], args[i:]); err != nil {
				return types.Null, err
			}
		}
		return w.enclosed("{", "}")
	}
}

func (j jsonFlavor) objectOfPairs(ctx *Context, args []types.Value) (types.Value, error) {
	switch list := args[0].List(); {
	case len(list.Dims) > 2:
		return types.Null, errJSONSubscripts
	case len(list.Dims) == 2 && list.Dims[1].Length != 2:
		return types.Null, sqlerr.New(sqlerr.ArraySubscriptError, "array must have two columns")
	case len(list.Items)%2 != 0:
		return types.Null, sqlerr.New(sqlerr.ArraySubscriptError, "array must have even number of elements")
	default:
		return j.objectOfTexts(ctx, list.Items)
	}
}

func (j jsonFlavor) objectOfArrays(ctx *Context, args []types.Value) (types.Value, error) {
	keys, values := args[0].List(), args[1].List()
	switch {
	case len(keys.Dims) > 1 || len(keys.Dims) != len(values.Dims):
		return types.Null, errJSONSubscripts
	case len(keys.Items) != len(values.Items):
		return types.Null, sqlerr.New(sqlerr.ArraySubscriptError, "mismatched array dimensions")
	}
	pairs := make([]types.Value, 0, 2*len(keys.Items))
	for i, key := range keys.Items {
		pairs = append(pairs, key, values.Items[i])
	}
	return j.objectOfTexts(ctx, pairs)
}

func (j jsonFlavor) objectOfTexts(ctx *Context, pairs []types.Value) (types.Value, error) {
	w, texts := jsonObjectWriter{jsonWriter: jsonWriter{flavor: j}}, takes(types.Text, types.Text)
	for pair := range slices.Chunk(pairs, 2) {
		if err := w.member(ctx, texts, pair); err != nil {
			return types.Null, err
		}
	}
	return w.enclosed("{", "}")
}
