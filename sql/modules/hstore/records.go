package hstore

import (
	"github.com/eddydb/eddy/sql/functions"
	"github.com/eddydb/eddy/sql/modules/typed"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
)

func addRecordFunctions(r *functions.Registry) {
	r.Add(functions.Function{
		Name: "hstore", Args: typed.Takes(types.AnyRecord), Result: Type.Type, CalledOnNull: true, Specialize: specializeFromRecord,
	})
	r.AddAs(functions.Function{
		Name: "populate_record", Args: typed.Takes(types.AnyElement, Type.Type), Result: types.AnyElement, CalledOnNull: true,
		Specialize: specializePopulate,
	}, "#=")
}

// itemsOf returns a copy of a record's items. Those of NULL are all NULL.
func itemsOf(record types.Value, fields []types.Field) []types.Value {
	items := make([]types.Value, len(fields))
	if !record.IsNull() {
		copy(items, record.List().Items)
	}
	return items
}

func specializeFromRecord(f *functions.Function) error {
	fields := f.Args[0].Fields
	f.Volatility = functions.Stable
	f.Scalar = typed.Function("", nil, Type, func(ctx *functions.Context, args []types.Value) (s Store) {
		for i, value := range itemsOf(args[0], fields) {
			if !value.IsNull() {
				value = types.NewString(fields[i].Type.Text(&ctx.Env, value))
			}
			s = append(s, Pair{fields[i].Name, value})
		}
		return s
	}).Scalar
	return nil
}

func specializePopulate(f *functions.Function) error {
	if !f.Result.IsRecord() {
		return sqlerr.New(sqlerr.DatatypeMismatch, "first argument must be a rowtype")
	}
	fields := f.Result.Fields
	f.Volatility = functions.Stable
	f.Scalar = typed.Function("", nil, typed.Raw(f.Result), func(ctx *functions.Context, args []types.Value) types.Value {
		if args[1].IsNull() {
			return args[0]
		}
		s := get(args[1])
		items := itemsOf(args[0], fields)
		for i, field := range fields {
			if text, found := s.find(field.Name); found {
				items[i] = readField(&ctx.Env, field, text)
			}
		}
		return types.NewRecord(items)
	}).Scalar
	return nil
}

func readField(env *types.Env, field types.Field, text types.Value) types.Value {
	if text.IsNull() {
		return text
	}
	value := typed.Must(field.Type.Parse(env, text.Str()))
	if field.Modifier == types.NoModifier {
		return value
	}
	return typed.Must(field.Type.Modifiers.Apply(value, field.Modifier, false))
}
