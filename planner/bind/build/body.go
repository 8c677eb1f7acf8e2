package build

import (
	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/sql/schema"
)

// Body is what the meaning of a statement in a routine's body also depends on.
type Body struct {
	// Find returns the variable that a dotted name means, or nil. A $n is a name too, and the * of record.* is "".
	// Find is itself nil for a statement that sees no variables.
	Find     func(name []string) (*Variable, error)
	Conflict Conflict
	// Cursor, if not nil, has a SELECT planned as the query of a cursor with these options.
	Cursor *plan.Cursor
	// Part is set if the statement selects a part of a variable, which is to be replaced.
	Part *Part
	// Standard is set for a statement of a standard body, which is planned in place of the request's own.
	Standard *StandardStatement
}

// StandardStatement is one of the statements in a bound text.
type StandardStatement struct {
	Text *schema.BoundText
	Node *pg.Node
}

// Conflict says what a name means that is both a variable's and a column's.
type Conflict uint8

// The choices.
const (
	RefuseConflict Conflict = iota
	UseVariable
	UseColumn
)

// Variable is a variable or a parameter of a routine. To the plan it is the parameter whose Index is Slot.
type Variable struct {
	Slot int
	schema.ValueType
	// Field is the position of the field that the name goes on to, or -1.
	Field int
	// Argument, in a body that is being inlined, takes the parameter's place.
	Argument *plan.Expr
}

// Part turns SELECT variable.field[subscript] into a query of the whole variable, with a new value in that place.
type Part struct {
	// Names counts the first parts of the dotted name, which are the variable's.
	Names int
	// Value names the variable that holds the new value.
	Value string
}
