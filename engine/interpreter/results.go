package interpreter

import (
	"slices"

	"github.com/eddydb/eddy/engine/spi"
	"github.com/eddydb/eddy/sql/plpgsql"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
)

// returnValue carries out a RETURN or a RETURN NEXT.
func (r *run) returnValue(statement *plpgsql.Return) (_ outcome, err error) {
	var d spi.Datum
	if v := statement.Variable; v != nil {
		d = r.read(v)
		r.disown(func(slot int) bool { return slot == v.Slot })
	} else if statement.Value != nil {
		d, err = r.evaluate(statement.Value)
	}
	if err != nil {
		return proceeds, err
	}
	if !statement.Next {
		r.returned = d
		return returns, nil
	}
	var value types.Value
	if statement.Value == nil {
		value, err = r.outputs()
	} else {
		value, err = r.toResult(d, "wrong record type supplied in RETURN NEXT")
	}
	if err != nil {
		return proceeds, err
	}
	return proceeds, r.emit(value)
}

// outputs returns the result that the output parameters now make.
func (r *run) outputs() (_ types.Value, err error) {
	r.disown(func(slot int) bool { return slot < len(r.routine.Parameters) })
	if !r.routine.ReturnsOutputs() {
		return r.call.Convert(r.read(r.Outputs[0]), r.result)
	}
	items := make([]types.Value, len(r.Outputs))
	for i, v := range r.Outputs {
		items[i], err = r.call.Convert(r.read(v), r.result.Fields[i])
		if err != nil {
			return types.Null, err
		}
	}
	return types.NewRecord(items), nil
}

// toResult converts a value to the result's type. The fields of a record must have their types already.
func (r *run) toResult(d spi.Datum, ifMismatched string) (types.Value, error) {
	if d.Type == r.result.Type && r.result.IsPlain() {
		return d.Value, nil
	}
	d = r.call.Open(d)
	wantsRecord := r.result.Type.IsRecord() || r.result.Type == types.AnyRecord
	switch {
	case d.IsNull() || !wantsRecord:
	case !d.Type.IsRecord():
		return types.Null, errNotComposite
	case r.result.Type != types.AnyRecord:
		if err := spi.CheckFields(d.Type, r.result.Type, ifMismatched); err != nil {
			return types.Null, err
		}
	}
	return r.call.Convert(d, r.result)
}

var errNotComposite = sqlerr.New(sqlerr.DatatypeMismatch, "cannot return non-composite value from function returning composite type")

func (r *run) returnQuery(statement *plpgsql.ReturnQuery) (err error) {
	q, err := r.prepareQuery(statement.Query, nil)
	if err != nil {
		return err
	}
	var rowType *types.Type
	count := int64(0)
	_, err = r.call.Run(q, func(row []types.Value) (err error) {
		if rowType == nil {
			rowType, err = r.checkColumns(q)
			if err != nil {
				return err
			}
		}
		count++
		return r.emitRow(row, rowType)
	})
	if err == nil && rowType == nil {
		_, err = r.checkColumns(q)
	}
	r.rowCount = count
	return r.endLoop(count > 0, err)
}

// checkColumns returns the type of a query's rows, if they are those of the function's set.
func (r *run) checkColumns(q *spi.Query) (*types.Type, error) {
	if q.Columns == nil {
		return nil, sqlerr.New(sqlerr.SyntaxError, "%s query does not return tuples", q.Program.Tag)
	}
	rowType, err := q.RowType()
	expected := r.result.Type
	if err != nil || expected == types.AnyRecord {
		return rowType, err
	}
	if !expected.IsRecord() {
		expected = types.RecordOf([]types.Field{types.NewField("", expected)})
	}
	return rowType, spi.CheckFields(rowType, expected, "structure of query does not match function result type")
}

func (r *run) emitRow(row []types.Value, rowType *types.Type) (err error) {
	var value types.Value
	switch {
	case r.result.Type == types.AnyRecord:
		value, err = r.call.Convert(spi.Datum{Value: types.NewRecord(slices.Clone(row)), Type: rowType}, r.result)
	case r.result.Type.IsRecord():
		value, err = r.call.ConvertRow(row, rowType, r.result)
	default:
		value, err = r.call.Convert(spi.Datum{Value: row[0], Type: rowType.Fields[0].Type.Type}, r.result)
	}
	if err != nil {
		return err
	}
	return r.emit(value)
}
