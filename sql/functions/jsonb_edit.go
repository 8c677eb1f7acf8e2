package functions

import (
	"slices"
	"strconv"

	"github.com/eddydb/eddy/sql/jsondoc"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
)

func addJSONBEditFunctions(r *Registry) {
	jsonb := types.JSONB
	r.AddAs(pure("||", takes(jsonb, jsonb), jsonb, concatJSONB), "jsonb_concat")
	r.AddAs(pure("-", takes(jsonb, types.Text), jsonb, deleteJSONBName), "jsonb_delete")
	r.AddAs(pure("-", takes(jsonb, types.Int4), jsonb, deleteJSONBElement), "jsonb_delete")
	r.Add(pure("-", takes(jsonb, types.Text.Array), jsonb, deleteJSONBNames))
	r.AddAs(pure("#-", takes(jsonb, types.Text.Array), jsonb, deleteJSONBPath), "jsonb_delete_path")

	args := takes(jsonb, types.Text.Array, jsonb, types.Bool, types.Text)
	for _, args := range [][]*types.Type{args[:3], args[:4]} {
		r.Add(pure("jsonb_set", args, jsonb, setJSONB), pure("jsonb_insert", args, jsonb, insertJSONB))
	}
	for _, args := range [][]*types.Type{args[:3], args[:4], args} {
		r.Add(Function{Name: "jsonb_set_lax", Args: args, Result: jsonb, CalledOnNull: true, Scalar: setJSONBLax})
	}
	r.NameParameters("jsonb_in path replacement create_if_missing=true", "jsonb_set")
	r.NameParameters("jsonb_in path replacement create_if_missing=true null_value_treatment=use_json_null", "jsonb_set_lax")
	r.NameParameters("jsonb_in path replacement insert_after=false", "jsonb_insert")
}

var (
	errDeleteFromScalar = invalidParameter("cannot delete from scalar")
	errJSONSubscripts   = sqlerr.New(sqlerr.ArraySubscriptError, "wrong number of array subscripts")
	jsonbNull           = types.NewJSONB("null")
)

func concatJSONB(_ *Context, args []types.Value) (types.Value, error) {
	joined := jsondoc.Concat(args[0].Document(), args[1].Document())
	return types.NewJSONB(joined), jsondoc.CheckLimits(joined)
}

func jsonbWithout(v types.Value, unwanted func(string) bool) (types.Value, error) {
	if v.Document().Kind().Scalar() {
		return types.Null, errDeleteFromScalar
	}
	return types.NewJSONB(v.Document().Without(unwanted)), nil
}

func deleteJSONBName(_ *Context, args []types.Value) (types.Value, error) {
	return jsonbWithout(args[0], func(name string) bool { return name == args[1].Str() })
}

func deleteJSONBNames(_ *Context, args []types.Value) (types.Value, error) {
	if len(args[1].List().Dims) > 1 {
		return types.Null, errJSONSubscripts
	}
	names := nameSet(args[1])
	return jsonbWithout(args[0], func(name string) bool { return names[name] })
}

func deleteJSONBElement(_ *Context, args []types.Value) (types.Value, error) {
	switch args[0].Document().Kind() {
	case jsondoc.Array:
		return applyEdit(args[0], jsondoc.Edit{Action: jsondoc.Delete, Path: []string{strconv.FormatInt(args[1].Int(), 10)}})
	case jsondoc.Object:
		return types.Null, invalidParameter("cannot delete from object using integer index")
	}
	return types.Null, errDeleteFromScalar
}

func applyEdit(target types.Value, edit jsondoc.Edit) (types.Value, error) {
	changed, err := edit.Apply(target.Str())
	return types.NewJSONB(changed), err
}

// editAtPath completes an edit with a path that is an array of text.
func editAtPath(target, path types.Value, edit jsondoc.Edit) (types.Value, error) {
	switch document := target.Document(); {
	case len(path.List().Dims) > 1:
		return types.Null, errJSONSubscripts
	case document.Kind().Scalar() && edit.Action == jsondoc.Delete:
		return types.Null, invalidParameter("cannot delete path in scalar")
	case document.Kind().Scalar():
		return types.Null, invalidParameter("cannot set path in scalar")
	case document.Empty() && edit.Action <= jsondoc.Replace:
		return target, nil
	}
	edit.Path, edit.NullStep = jsonPath(path.List().Items)
	return applyEdit(target, edit)
}

func deleteJSONBPath(_ *Context, args []types.Value) (types.Value, error) {
	return editAtPath(args[0], args[1], jsondoc.Edit{Action: jsondoc.Delete})
}

func setJSONB(_ *Context, args []types.Value) (types.Value, error) {
	edit := jsondoc.Edit{Action: jsondoc.Set, Value: args[2].Str()}
	if len(args) > 3 && !args[3].Bool() {
		edit.Action = jsondoc.Replace
	}
	return editAtPath(args[0], args[1], edit)
}

func insertJSONB(_ *Context, args []types.Value) (types.Value, error) {
	edit := jsondoc.Edit{Action: jsondoc.InsertBefore, Value: args[2].Str()}
	if len(args) > 3 && args[3].Bool() {
		edit.Action = jsondoc.InsertAfter
	}
	return editAtPath(args[0], args[1], edit)
}

func setJSONBLax(ctx *Context, args []types.Value) (types.Value, error) {
	if args[0].IsNull() || args[1].IsNull() || len(args) > 3 && args[3].IsNull() {
		return types.Null, nil
	}
	treatment := "use_json_null"
	if len(args) > 4 {
		treatment = ""
		if !args[4].IsNull() {
			treatment = args[4].Str()
		}
	}
	switch {
	case len(args) > 4 && args[4].IsNull():
	case !args[2].IsNull():
		return setJSONB(ctx, args)
	case treatment == "use_json_null":
		return setJSONB(ctx, slices.Concat(args[:2], []types.Value{jsonbNull}, args[3:]))
	case treatment == "delete_key":
		return deleteJSONBPath(ctx, args)
	case treatment == "return_target":
		return args[0], nil
	case treatment == "raise_exception":
		return types.Null, sqlerr.New(sqlerr.NullValueNotAllowed, "JSON value must not be null").
			WithDetail(`Exception was raised because null_value_treatment is "raise_exception".`).
			WithHint("To avoid, either change the null_value_treatment argument or ensure that an SQL NULL is not passed.")
	}
	return types.Null, invalidParameter(`null_value_treatment must be "delete_key", "return_target", "use_json_null", or "raise_exception"`)
}

// JSONBSubscript returns the function that reads document[s1][s2]. Each
// subscript is an integer or text.
func JSONBSubscript(subscripts []*types.Type) *Function {
	f := pure("jsonb subscript", slices.Concat(takes(types.JSONB), subscripts), types.JSONB,
		func(_ *Context, args []types.Value) (types.Value, error) {
			return binaryJSON.part(args[0].Document().Follow(subscriptPath(args[1:]), true)), nil
		})
	return &f
}

// JSONBAssignment returns the function of a document, its subscripts and a new
// value that gives the document after SET document[s1][s2] = value.
func JSONBAssignment(subscripts []*types.Type) *Function {
	return &Function{
		Name: "jsonb assignment", Args: slices.Concat(takes(types.JSONB), subscripts, takes(types.JSONB)),
		Result: types.JSONB, CalledOnNull: true, Scalar: assignJSONB,
	}
}

func assignJSONB(_ *Context, args []types.Value) (types.Value, error) {
	target := args[0]
	subscripts := args[1 : len(args)-1]
	value := args[len(args)-1]
	switch {
	case slices.ContainsFunc(subscripts, types.Value.IsNull):
		return types.Null, sqlerr.New(sqlerr.NullValueNotAllowed, "jsonb subscript in assignment must not be null")
	case !target.IsNull():
	case subscripts[0].Kind() == types.KindInt:
		target = types.NewJSONB("[]")
	default:
		target = types.NewJSONB("{}")
	}
	if value.IsNull() {
		value = jsonbNull
	}
	return applyEdit(target, jsondoc.Edit{Action: jsondoc.Assign, Path: subscriptPath(subscripts), Value: value.Str()})
}

func subscriptPath(subscripts []types.Value) []string {
	steps := make([]string, len(subscripts))
	for i, v := range subscripts {
		if v.Kind() == types.KindInt {
			steps[i] = strconv.FormatInt(v.Int(), 10)
		} else {
			steps[i] = v.Str()
		}
	}
	return steps
}
