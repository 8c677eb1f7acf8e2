package functions

import (
	"slices"
	"strconv"

	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
)

func addRecordComparisons(r *Registry) {
	for symbol, comparison := range comparisons {
		r.Add(Function{
			Name: symbol, Args: takes(types.AnyRecord, types.AnyRecord), Result: types.Bool, Comparison: comparison,
			Specialize: func(f *Function) error { return requireComparable(f.Args[0], f.Args[1]) },
		})
	}
}

// requireComparable refuses records whose fields differ in more than their names.
func requireComparable(a, b *types.Type) error {
	if len(a.Fields) != len(b.Fields) {
		return sqlerr.New(sqlerr.DatatypeMismatch, "cannot compare record types with different numbers of columns")
	}
	for i := range a.Fields {
		var err error
		switch x, y := a.Fields[i].Type.Type, b.Fields[i].Type.Type; {
		case x == y:
			err = requireEquality(x)
		case x.IsRecord() && y.IsRecord():
			err = requireComparable(x, y)
		default:
			err = sqlerr.New(sqlerr.DatatypeMismatch, "cannot compare dissimilar column types %s and %s at record column %d", x, y, i+1)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// RecordConstructor returns the function that makes a record of its fields.
func RecordConstructor(t *types.Type) *Function {
	return &Function{Name: "row", Result: t, CalledOnNull: true, Scalar: func(_ *Context, args []types.Value) (types.Value, error) {
		record := types.NewRecord(slices.Clone(args))
		return record, types.CheckListSize(record.Footprint())
	}}
}

// FieldSelection returns the function that reads one field of a record.
func FieldSelection(t *types.Type, position int) *Function {
	return &Function{
		Name: "." + strconv.Itoa(position), Result: t.Fields[position].Type.Type,
		Scalar: func(_ *Context, args []types.Value) (types.Value, error) { return args[0].List().Items[position], nil },
	}
}

// FieldAssignment returns the function of a record and a new value for one field.
func FieldAssignment(t *types.Type, position int) *Function {
	return &Function{
		Name: "." + strconv.Itoa(position) + "=", Result: t, CalledOnNull: true,
		Scalar: func(_ *Context, args []types.Value) (types.Value, error) {
			items := make([]types.Value, len(t.Fields))
			copy(items, listOrEmpty(args[0]).Items)
			items[position] = args[1]
			return types.NewRecord(items), nil
		},
	}
}

// RecordNullTest returns IS NULL or IS NOT NULL, each of which must hold of every field.
func RecordNullTest(null bool) *Function {
	return &Function{
		Name: "is null " + strconv.FormatBool(null), Result: types.Bool, CalledOnNull: true,
		Scalar: func(_ *Context, args []types.Value) (types.Value, error) {
			if args[0].IsNull() {
				return types.NewBool(null), nil
			}
			return types.NewBool(!slices.ContainsFunc(args[0].List().Items, func(v types.Value) bool { return v.IsNull() != null })), nil
		},
	}
}

// CastToParent returns the cast from a table's row to that of a table which it inherits from. It returns nil for any other types.
func CastToParent(catalog *schema.Catalog, from, to *types.Type) *Cast {
	if !from.IsComposite() || !to.IsComposite() {
		return nil
	}
	child, isTable := catalog.Object(schema.ID(from.OID)).(*schema.Table)
	parent, _ := catalog.Object(schema.ID(to.OID)).(*schema.Table)
	if !isTable || !slices.Contains(catalog.Ancestors(child), parent) {
		return nil
	}
	ordinals := parent.OrdinalsIn(child)
	if len(from.Fields) != len(child.Columns) || len(to.Fields) != len(ordinals) { // the row is of an earlier definition
		return nil
	}
	return &Cast{From: from, To: to, Coercion: Implicit, Convert: func(_ *Context, args []types.Value) (types.Value, error) {
		fields := make([]types.Value, len(ordinals))
		for i, ordinal := range ordinals {
			fields[i] = args[0].List().Items[ordinal]
		}
		return types.NewRecord(fields), nil
	}}
}
