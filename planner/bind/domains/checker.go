package domains

import (
	"github.com/eddydb/eddy/planner/bind/build"
	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/sql/schema"
)

// Checker adds the constraints of domains to one statement's expressions.
type Checker struct {
	*build.Builder
	// BindCheck binds a stored condition over a row.
	BindCheck func(check *schema.Expression, table *schema.Table, row []*plan.Expr, construct string) (*plan.Expr, error)
	// depth and checks count the domains whose constraints are being bound, and those constraints.
	depth, checks int
}

// New returns a Checker, whose BindCheck the caller must set.
func New(b *build.Builder) *Checker { return &Checker{Builder: b} }
