package build

import (
	"context"

	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/sql/functions"
	"github.com/eddydb/eddy/sql/parser"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/types"
)

// Request is a statement and all that its meaning depends on.
type Request struct {
	Statement  *parser.Statement
	Catalog    *schema.Catalog
	Database   schema.ID
	SearchPath []string
	// Rights are the current role's, by the latest catalog. DDL's plans depend on them, and Plan.Policies.
	Rights      *schema.Rights
	SessionRole schema.ID
	// SharesRole is as in a functions.Context.
	SharesRole bool
	// RefusesPolicies is row_security = off: a statement fails in place of hiding rows.
	RefusesPolicies bool
	// IgnoresPolicies is for text that is bound only to be stored.
	IgnoresPolicies bool
	// CheckSetting checks the SET of a role or a database, and returns the name and the value to store.
	CheckSetting func(plan.Assignment) (name, value string, err error)
	// TemporarySchema is where DDL puts temporary objects. Only SearchPath finds them.
	TemporarySchema string
	// Params has an entry for each $n that may be used: nil asks for its type to
	// be inferred.
	Params []*types.Type
	// ParamDomains has the domain, or 0, that each of the first Params was declared as. Those hold the base types.
	ParamDomains []schema.ID
	// Transitions are the tables that a trigger's statement can read. The plan goes by their names and row types,
	// and must run with the same list in its functions.Context.
	Transitions []functions.TransitionTable
	// Body is set for a statement in a routine's body. Its plan serves no other statement.
	Body *Body
	// Env is used to check literals. The plan depends on it only as Plan.Zone says.
	Env *types.Env
	// Bindings, from an earlier plan of the statement, fix what its tables mean.
	Bindings []schema.Binding
	// Meanings do the same for a subscription's other names.
	Meanings schema.Meanings
	// BuiltinOnly hides users' routines, operators and casts from the statement's own text.
	BuiltinOnly bool
	// NewID reserves an ID for an object that DDL is about to create.
	NewID func() (schema.ID, error)
	// Evaluate computes, without a session, an expression of a plan that is still being made.
	Evaluate func(*Request, *plan.Plan, *plan.Expr) (types.Value, error)
	// Prepared returns a prepared statement.
	Prepared func(name string) (Prepared, error)
	// Switches and Sizes steer the optimizer. Sizes may be nil.
	Switches plan.Switches
	Sizes    Sizes
	// DescribeOnly leaves DDL Unplanned.
	DescribeOnly bool
	// Cancel, if not nil, ends planning early.
	Cancel context.Context

	// Live is set for a subscription's query.
	Live bool
	// Sessionless refuses the built-in functions that need a session.
	Sessionless bool
}

// Prepared is what an EXECUTE needs of the statement that it names.
type Prepared struct {
	// Statement is nil if it is empty.
	Statement    *parser.Statement
	Params       []*types.Type
	ParamDomains []schema.ID
}
