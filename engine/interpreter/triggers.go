package interpreter

import (
	"slices"

	"github.com/eddydb/eddy/engine/spi"
	"github.com/eddydb/eddy/sql/functions"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
)

// Fire runs a trigger's function. It returns a row of the relation, or nil for NULL and where the result is ignored.
func (f *Function) Fire(c *spi.Call, call *functions.TriggerCall) ([]types.Value, error) {
	r := f.start(c)
	defer r.end()
	setTriggerVariables(c.Values[f.Trigger:], call)
	c.Types[f.Trigger] = call.RowType
	c.Types[f.Trigger+1] = call.RowType

	ended, err := r.execute(&f.Body)
	switch {
	case err != nil:
		return nil, err
	case ended != returns:
		return nil, sqlerr.New(sqlerr.FunctionExecutedNoReturn, "control reached end of trigger procedure without RETURN")
	}
	d := c.Open(r.returned)
	r.phase = "during function exit"
	switch {
	case d.IsNull():
		return nil, nil
	case !d.Type.IsRecord():
		return nil, errNotComposite
	case call.Level != "ROW":
		return nil, nil
	}
	const mismatch = "returned row structure does not match the structure of the triggering table"
	if err := spi.CheckFields(d.Type, call.RowType, mismatch); err != nil {
		return nil, err
	}
	if d.Type != call.RowType { // its fields may lack the columns' modifiers and domains
		d.Value, err = c.Convert(d, spi.NewTarget(call.RowType))
	}
	if err != nil {
		return nil, err
	}
	return d.List().Items, nil
}

// setTriggerVariables sets the plpgsql.TriggerVariables.
func setTriggerVariables(slots []types.Value, call *functions.TriggerCall) {
	head := call.Relation.Head()
	text := types.NewString
	copy(slots, []types.Value{
		recordOf(call.New), recordOf(call.Old),
		text(call.Name), text(call.When), text(call.Level), text(call.Operation),
		types.NewInt(int64(head.ID)), text(head.Name.Name), text(head.Name.Name), text(head.Schema),
		types.NewInt(int64(len(call.Arguments))), argumentArray(call.Arguments),
	})
}

func recordOf(row []types.Value) types.Value {
	if row == nil {
		return types.Null
	}
	return types.NewRecord(slices.Clone(row))
}

// argumentArray returns TG_ARGV, whose subscripts start at 0.
func argumentArray(arguments []string) types.Value {
	if len(arguments) == 0 {
		return types.Null
	}
	items := make([]types.Value, len(arguments))
	for i, argument := range arguments {
		items[i] = types.NewString(argument)
	}
	return types.NewList(types.List{Items: items, Dims: []types.Dimension{{Length: int32(len(items))}}})
}
