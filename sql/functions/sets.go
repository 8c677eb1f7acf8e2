package functions

import (
	"slices"

	"github.com/eddydb/eddy/sql/types"
)

// AsGenerator restates a table function as a set of records, or of plain values if it has one column.
func (f *Function) AsGenerator() *Function {
	fields := make([]types.Field, len(f.Columns))
	for i, column := range f.Columns {
		fields[i] = types.Field{Name: column.Name, Type: column.Type, Modifier: column.Modifier}
	}
	set := *f
	set.Table = nil
	set.Columns = nil
	set.Result = types.RecordOf(fields)
	pack := func(row []types.Value) types.Value { return types.NewRecord(slices.Clone(row)) }
	if len(fields) == 1 {
		set.Result, pack = fields[0].Type.Type, func(row []types.Value) types.Value { return row[0] }
	}
	set.Generator = func(ctx *Context, args []types.Value, emit func(types.Value) error) error {
		return f.Table(ctx, args, func(row []types.Value) error { return emit(pack(row)) })
	}
	return &set
}

// Singleton returns the generator of the set that holds only its argument.
func Singleton(name string, t *types.Type) *Function {
	return &Function{
		Name: name, Result: t, CalledOnNull: true,
		Generator: func(_ *Context, args []types.Value, emit func(types.Value) error) error { return emit(args[0]) },
	}
}

// Returning completes a function whose result is declared as types.AnyRecord.
// Its Specialize runs only now, with the record type in Result.
func (f *Function) Returning(record *types.Type) error {
	f.Result = record
	if f.Stored != nil {
		f.Stored.Result = record
	}
	if f.Specialize == nil {
		return nil
	}
	return f.Specialize(f)
}
