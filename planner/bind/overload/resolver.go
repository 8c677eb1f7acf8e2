package overload

import (
	"github.com/eddydb/eddy/planner/bind/build"
	"github.com/eddydb/eddy/planner/bind/coerce"
	"github.com/eddydb/eddy/planner/bind/domains"
	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/sql/schema"
)

// Resolver makes calls.
type Resolver struct {
	*build.Builder
	// BindDefault binds the stored default of a parameter.
	BindDefault func(schema.Parameter) (*plan.Expr, error)

	domains *domains.Checker
	coerce  *coerce.Coercer
	// openDefaults counts the defaults that are being bound, and nestedDefaults all that the outermost has led to.
	openDefaults, nestedDefaults int
}

// New returns the Resolver of one statement, whose BindDefault the caller must set.
func New(domains *domains.Checker, coerce *coerce.Coercer) *Resolver {
	return &Resolver{Builder: domains.Builder, domains: domains, coerce: coerce}
}
