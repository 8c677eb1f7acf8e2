package plan

import (
	"github.com/eddydb/eddy/sql/functions"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/types"
)

// Triggers are those of one relation that a statement may write, in the order in which they fire.
type Triggers struct {
	Relation schema.Object
	RowType  *types.Type
	List     []Trigger
	// Old and New hold the rows that the conditions read.
	Old, New []Column
}

// Trigger is a trigger with its function, which is a Routine or else Builtin.
type Trigger struct {
	*schema.Trigger
	Routine *schema.Routine
	Builtin *functions.Function
	// Condition is nil if there is no WHEN.
	Condition *Expr
}

// NewTrigger finds a trigger's function, and leaves its Condition to the caller.
func NewTrigger(catalog *schema.Catalog, stored *schema.Trigger) (trigger Trigger, err error) {
	trigger.Trigger = stored
	trigger.Routine, _ = catalog.Object(stored.Function.ID).(*schema.Routine)
	if trigger.Routine == nil {
		trigger.Builtin, err = functions.Builtin().Referred(catalog, stored.Function, nil)
	}
	return trigger, err
}

// Instead hands each row of Source to a view's INSTEAD OF triggers.
type Instead struct {
	View   *schema.View
	Event  schema.Events
	Source Node
	// Set has an entry for each column of the new row: nil keeps the old value. The old row is in Returning.Columns.
	Set []*Expr
	Returning
}

func (*Instead) statement() {}
