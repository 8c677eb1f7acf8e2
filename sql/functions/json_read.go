package functions

import (
	"github.com/eddydb/eddy/sql/jsondoc"
	"github.com/eddydb/eddy/sql/types"
)

func addJSONReadFunctions(r *Registry) {
	for _, j := range jsonFlavors {
		for _, out := range j.outputs() {
			r.Add(
				pure("->"+out.symbol, takes(j.Type, types.Text), out.result, j.extracting(out, j.field)),
				pure("->"+out.symbol, takes(j.Type, types.Int4), out.result, j.extracting(out, j.element)),
				pure("#>"+out.symbol, takes(j.Type, types.Text.Array), out.result, j.extracting(out, j.followArray)),
				Function{
					Name: j.Name + "_extract_path" + out.suffix, Args: takes(j.Type, types.Text), Variadic: true,
					Result: out.result, Scalar: j.extracting(out, j.follow),
				},
			)
		}
		r.Add(
			pure(j.Name+"_typeof", takes(j.Type), types.Text, converting(func(v types.Value) types.Value {
				return types.NewString(v.Document().Kind().String())
			})),
			pure(j.Name+"_array_length", takes(j.Type), types.Int4, jsonArrayLength),
			pure(j.Name+"_strip_nulls", takes(j.Type), j.Type, j.stripNulls),
		)
	}
}

func (j jsonFlavor) extracting(out jsonOutput, find func(jsondoc.Value, []types.Value) jsondoc.Value) Scalar {
	return func(_ *Context, args []types.Value) (types.Value, error) {
		document, err := j.open(args[0])
		if err != nil {
			return types.Null, err
		}
		return out.convert(find(document, args[1:])), nil
	}
}

func (j jsonFlavor) field(document jsondoc.Value, args []types.Value) jsondoc.Value {
	return document.Field(args[0].Str(), j.canonical)
}

// element takes a jsonb scalar for an array of one, as PostgreSQL does.
func (j jsonFlavor) element(document jsondoc.Value, args []types.Value) jsondoc.Value {
	index := int(args[0].Int())
	if j.canonical && document.Kind().Scalar() && (index == 0 || index == -1) {
		return document
	}
	return document.Element(index)
}

func (j jsonFlavor) follow(document jsondoc.Value, path []types.Value) jsondoc.Value {
	steps, hasNull := jsonPath(path)
	if hasNull {
		return jsondoc.Value{}
	}
	return document.Follow(steps, j.canonical)
}

func (j jsonFlavor) followArray(document jsondoc.Value, args []types.Value) jsondoc.Value {
	return j.follow(document, args[0].List().Items)
}

func jsonArrayLength(_ *Context, args []types.Value) (types.Value, error) {
	switch document := args[0].Document(); document.Kind() {
	case jsondoc.Array:
		return types.NewInt(int64(document.Len())), nil
	case jsondoc.Object:
		return types.Null, invalidParameter("cannot get array length of a non-array")
	}
	return types.Null, invalidParameter("cannot get array length of a scalar")
}

func (j jsonFlavor) stripNulls(_ *Context, args []types.Value) (types.Value, error) {
	document, err := j.open(args[0])
	if err != nil {
		return types.Null, err
	}
	return j.wrap(document.StripNulls(j.canonical)), nil
}
