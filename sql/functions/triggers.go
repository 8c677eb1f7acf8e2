package functions

import (
	"bytes"

	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
)

func addTriggers(r *Registry) {
	r.AddTrigger("suppress_redundant_updates_trigger", suppressRedundantUpdates)
	r.Add(Function{Name: "pg_trigger_depth", Result: types.Int4, Volatility: Stable, Scalar: triggerDepth})
}

func triggerDepth(ctx *Context, _ []types.Value) (types.Value, error) {
	return types.NewInt(int64(ctx.TriggerDepth)), nil
}

// TriggerFunction is as Routines.Fire.
type TriggerFunction func(*Context, *TriggerCall) ([]types.Value, error)

// AddTrigger adds a function that only a trigger can call.
func (r *Registry) AddTrigger(name string, fire TriggerFunction) {
	refuse := func(*Context, []types.Value) (types.Value, error) { return types.Null, errMisfired(name, "as trigger") }
	r.Add(Function{Name: name, Result: types.Trigger, Volatility: Volatile, Scalar: refuse, Trigger: fire})
}

func errMisfired(name, how string) error {
	return sqlerr.New(sqlerr.TriggerProtocolViolated, "%s: must be called %s", name, how)
}

func suppressRedundantUpdates(_ *Context, call *TriggerCall) ([]types.Value, error) {
	if call.When != string(schema.Before) || call.Old == nil || call.New == nil {
		return nil, errMisfired("suppress_redundant_updates_trigger", "before update, for each row")
	}
	for i, column := range schema.ColumnsOf(call.Relation) {
		if column.Generated == nil && !bytes.Equal(types.AppendStored(nil, call.Old[i]), types.AppendStored(nil, call.New[i])) {
			return call.New, nil
		}
	}
	return nil, nil
}
