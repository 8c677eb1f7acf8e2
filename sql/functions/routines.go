package functions

import (
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/types"
)

// Routines runs the bodies of stored routines.
type Routines interface {
	// Call runs a function that returns one value. Like a Scalar, it must not keep or modify args.
	Call(ctx *Context, call *RoutineCall, args []types.Value) (types.Value, error)
	// CallSet runs a function that returns a set.
	CallSet(ctx *Context, call *RoutineCall, args []types.Value, emit func(types.Value) error) error
	// Fire runs a trigger's function. It returns a row of the relation, or nil for NULL.
	Fire(ctx *Context, call *TriggerCall) ([]types.Value, error)
}

// RoutineCall is a stored routine as one place in a plan calls it, with its placeholders resolved.
type RoutineCall struct {
	Routine *schema.Routine
	// Parameters has the type of each of the routine's, outputs included. The arguments of a call are the values of the
	// inputs, in order: defaults have been filled in, and variadic ones gathered in an array.
	Parameters []*types.Type
	// Result is the type of the value, or of each in a set. For a record it has the fields that the outputs or the
	// caller's column definition list give. It is types.AnyRecord if neither does, and a value is then a types.OpaqueRecord.
	Result *types.Type
	// Collation is that of the arguments, or "" if they have none. The parameters that take one get it.
	Collation types.Collation
}

// ParameterTypes returns all that the routine's body knows of each parameter.
func (c *RoutineCall) ParameterTypes() []schema.ValueType {
	list := make([]schema.ValueType, len(c.Routine.Parameters))
	for i, parameter := range c.Routine.Parameters {
		list[i] = schema.PlainType(c.Parameters[i])
		list[i].Domain = parameter.Domain
		if own := list[i].Type.Collation(); own != "" && own != c.Collation {
			list[i].Collation = c.Collation
		}
	}
	return list
}

// TriggerCall is one firing of a trigger. Its words are those of TG_WHEN, TG_LEVEL and TG_OP.
type TriggerCall struct {
	Routine *schema.Routine
	// Role, if not 0, takes the place of the current role.
	Role schema.ID
	// Relation is a table or a view, and RowType that of its rows.
	Relation schema.Object
	RowType  *types.Type

	Name                   string
	When, Level, Operation string
	Arguments              []string
	// Old and New are nil where the event has no such row. The function does not modify them.
	Old, New []types.Value
	// Transitions are the tables that REFERENCING names.
	Transitions []TransitionTable
}

// TransitionTable is the old or the new rows of a statement, which its AFTER triggers can read as a relation.
type TransitionTable struct {
	Name    string
	RowType *types.Type
	// Each yields the rows. It may be called many times, also within itself.
	Each func(emit func([]types.Value) error) error
}
