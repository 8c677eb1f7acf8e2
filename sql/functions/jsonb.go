package functions

import (
	"slices"

	"github.com/eddydb/eddy/sql/jsondoc"
	"github.com/eddydb/eddy/sql/types"
)

func addJSONBFunctions(r *Registry) {
	r.AddComparisons(types.JSONB)
	both := takes(types.JSONB, types.JSONB)
	withName := takes(types.JSONB, types.Text)
	withNames := takes(types.JSONB, types.Text.Array)
	r.AddAs(pure("@>", both, types.Bool, jsonbContains(0, 1)), "jsonb_contains")
	r.AddAs(pure("<@", both, types.Bool, jsonbContains(1, 0)), "jsonb_contained")
	r.AddAs(pure("?", withName, types.Bool, testingJSONB(jsonbHas)), "jsonb_exists")
	r.AddAs(pure("?|", withNames, types.Bool, testingJSONB(jsonbHasAny)), "jsonb_exists_any")
	r.AddAs(pure("?&", withNames, types.Bool, testingJSONB(jsonbHasAll)), "jsonb_exists_all")
	r.Add(pure("jsonb_pretty", takes(types.JSONB), types.Text, func(_ *Context, args []types.Value) (types.Value, error) {
		text, err := args[0].Document().Pretty()
		return types.NewString(text), err
	}))

	r.AddCasts(
		Cast{From: types.JSONB, To: types.JSON, Coercion: Assignment, Convert: converting(func(v types.Value) types.Value {
			return types.NewString(v.Str())
		})},
		Cast{From: types.JSON, To: types.JSONB, Coercion: Assignment, Convert: func(_ *Context, args []types.Value) (types.Value, error) {
			return types.ToJSONB(args[0].Str())
		}},
	)
	for _, to := range takes(types.Bool, types.Int2, types.Int4, types.Int8, types.Float4, types.Float8, types.Numeric) {
		r.AddCasts(Cast{From: types.JSONB, To: to, Coercion: Explicit, Convert: jsonbToScalar(to)})
	}
}

func testingJSONB(test func(a, b types.Value) bool) Scalar {
	return func(_ *Context, args []types.Value) (types.Value, error) {
		return types.NewBool(test(args[0], args[1])), nil
	}
}

// jsonbContains takes the positions of its arguments.
func jsonbContains(whole, part int) Scalar {
	return func(ctx *Context, args []types.Value) (types.Value, error) {
		return types.NewBool(args[whole].Document().Contains(ctx.Cancel, args[part].Document())), nil
	}
}

func jsonbHas(document, wanted types.Value) bool { return document.Document().Has(wanted.Str()) }

func jsonbHasAny(document, names types.Value) bool {
	has := nameTest(document.Document(), names)
	return slices.ContainsFunc(names.List().Items, func(name types.Value) bool { return !name.IsNull() && has(name.Str()) })
}

func jsonbHasAll(document, names types.Value) bool {
	has := nameTest(document.Document(), names)
	return !slices.ContainsFunc(names.List().Items, func(name types.Value) bool { return !name.IsNull() && !has(name.Str()) })
}

// nameTest returns the ? operator for a document, prepared to be called with each of an array of names.
func nameTest(document jsondoc.Value, names types.Value) func(string) bool {
	const fewNames = 8
	if len(names.List().Items) <= fewNames {
		return document.Has
	}
	present := map[string]bool{}
	for name := range document.Names {
		present[name] = true
	}
	return func(name string) bool { return present[name] }
}

// nameSet returns the strings of an array, less its NULLs.
func nameSet(array types.Value) map[string]bool {
	names := map[string]bool{}
	for _, item := range array.List().Items {
		if !item.IsNull() {
			names[item.Str()] = true
		}
	}
	return names
}

func jsonbToScalar(to *types.Type) Scalar {
	wanted, through := jsondoc.Number, types.Numeric
	if to == types.Bool {
		wanted = jsondoc.Boolean
		through = to
	}
	return func(ctx *Context, args []types.Value) (types.Value, error) {
		document := args[0].Document()
		switch kind := document.Kind(); kind {
		case wanted:
		case jsondoc.Number:
			return types.Null, invalidParameter("cannot cast jsonb numeric to type %s", to)
		default:
			return types.Null, invalidParameter("cannot cast jsonb %s to type %s", kind, to)
		}
		v, err := through.Parse(&ctx.Env, document.Text)
		if err != nil || through == to {
			return v, err
		}
		return Builtin().FindCast(through, to, Explicit).Convert(ctx, []types.Value{v})
	}
}
