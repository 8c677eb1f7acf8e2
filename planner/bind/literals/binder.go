package literals

import (
	"github.com/eddydb/eddy/planner/bind/build"
	"github.com/eddydb/eddy/planner/bind/lookup"
	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/types"
)

// Binder binds constants.
type Binder struct {
	*build.Builder
	names *lookup.Resolver

	// Inlined is set while a prepared statement is bound in place of its EXECUTE.
	Inlined *plan.Execute
	// ReadName, if set, reads all literals of regclass and the like in the binder's place.
	ReadName func(written string, t *types.Type, offset int) *plan.Expr
	// OnLiteral, if set, is told of each literal that gets a type.
	OnLiteral func(written string, e *plan.Expr)
	// formerEnums remembers the answers of enumWithLabels.
	formerEnums map[schema.ID]*types.Type
}

// New returns the Binder of one statement.
func New(names *lookup.Resolver) *Binder {
	b := &Binder{Builder: names.Builder, names: names}
	b.formerEnums = map[schema.ID]*types.Type{}
	return b
}
