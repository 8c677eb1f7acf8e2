package table

import (
	"slices"

	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/sql/functions"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/types"
)

// Triggers is a plan.Triggers whose conditions can be evaluated.
type Triggers interface {
	Plan() *plan.Triggers
	// Holds evaluates the condition of the trigger at a position. Either row may be nil.
	Holds(position int, old, row []types.Value) (bool, error)
}

// firing is the triggers that apply to one Operation. Its lists have positions in the plan's.
type firing struct {
	Write
	statement *Statement
	triggers  Triggers
	writer    *Writer
	// beforeRow has the INSTEAD OF triggers of a view.
	beforeStatement, beforeRow, afterRow, afterStatement []int
	// keepsOld and keepsNew are set if any trigger for the event has that transition table.
	keepsOld, keepsNew bool
	change             *change
	// movesRows is as in an Operation.
	movesRows bool
	// number is its place among the queue's firings, from 1, once it has an event there.
	number int
}

// newFiring returns nil if no trigger applies.
func (s *Statement) newFiring(write Write) *firing {
	triggers := s.Definitions.Triggers(write.Relation.Head().ID)
	if triggers == nil {
		return nil
	}
	f := &firing{Write: write, statement: s, triggers: triggers}
	applies := false
	for i, trigger := range triggers.Plan().List {
		if !trigger.FiresOn(write.Event, s.Replica) || write.Event == schema.OnUpdate && !write.assignsAny(trigger.Columns) {
			continue
		}
		applies = true
		list := f.listFor(trigger.Trigger)
		*list = append(*list, i)
		f.keepsOld = f.keepsOld || trigger.OldTable != ""
		f.keepsNew = f.keepsNew || trigger.NewTable != ""
	}
	if !applies {
		return nil
	}
	return f
}

func (f *firing) listFor(trigger *schema.Trigger) *[]int {
	switch {
	case trigger.Timing == schema.After && trigger.ForEachRow:
		return &f.afterRow
	case trigger.Timing == schema.After:
		return &f.afterStatement
	case trigger.ForEachRow:
		return &f.beforeRow
	}
	return &f.beforeStatement
}

// hasCopiedBeforeRow reports whether a BEFORE ROW trigger is a partition's copy of its parent's.
func (f *firing) hasCopiedBeforeRow() bool {
	return slices.ContainsFunc(f.beforeRow, func(position int) bool { return f.triggers.Plan().List[position].CopyOf != 0 })
}

// assignsAny reports whether an update assigns to one of some columns, or to what one is generated from. No columns stand for all.
func (w *Write) assignsAny(columns []schema.ColumnID) bool {
	if len(columns) == 0 {
		return true
	}
	return slices.ContainsFunc(schema.ColumnsOf(w.Relation), func(column schema.Column) bool {
		isAssigned := slices.Contains(w.Columns, column.ID) || slices.ContainsFunc(w.Columns, column.Generated.Reads)
		return isAssigned && slices.Contains(columns, column.ID)
	})
}

// begin fires the BEFORE STATEMENT triggers, unless an earlier operation of the same kind has.
func (f *firing) begin() error {
	s := f.statement
	var isFirst bool
	f.change, isFirst = s.changeOf(f)
	if !isFirst || s.Resumed && f.Role == 0 {
		return nil
	}
	for _, position := range f.beforeStatement {
		holds, err := f.triggers.Holds(position, nil, nil)
		if holds {
			_, err = f.fireEarly(position, nil, nil)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// fireBefore fires the BEFORE ROW or INSTEAD OF triggers, which may change values. It reports false if one skips the row.
func (f *firing) fireBefore(old, values []types.Value) (bool, error) {
	for i, column := range schema.ColumnsOf(f.Relation) {
		if column.Generated != nil && values != nil { // it is computed afterwards
			values[i] = types.Null
		}
	}
	for _, position := range f.beforeRow {
		holds, err := f.triggers.Holds(position, old, values)
		if err != nil {
			return false, err
		}
		if !holds {
			continue
		}
		returned, err := f.fireEarly(position, old, values)
		if returned == nil || err != nil {
			return false, err
		}
		copy(values, returned)
	}
	return true, nil
}

// fireEarly fires a trigger that is not an AFTER one.
func (f *firing) fireEarly(position int, old, row []types.Value) ([]types.Value, error) {
	triggers := f.triggers.Plan()
	call := newCall(triggers, &triggers.List[position], f.Event, old, row)
	call.Role = f.Role
	f.statement.Fired++
	return fire(f.statement.Context, &triggers.List[position], call)
}

func newCall(triggers *plan.Triggers, trigger *plan.Trigger, event schema.Events, old, row []types.Value) *functions.TriggerCall {
	level := "STATEMENT"
	if trigger.ForEachRow {
		level = "ROW"
	}
	return &functions.TriggerCall{
		Routine: trigger.Routine, Relation: triggers.Relation, RowType: triggers.RowType,
		Name: trigger.Name, When: string(trigger.Timing), Level: level, Operation: event.String(), Arguments: trigger.Arguments,
		Old: old, New: row,
	}
}

func fire(ctx *functions.Context, trigger *plan.Trigger, call *functions.TriggerCall) ([]types.Value, error) {
	if trigger.Builtin != nil {
		return trigger.Builtin.Trigger(ctx, call)
	}
	return ctx.Routines.Fire(ctx, call)
}
