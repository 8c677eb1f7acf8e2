package overload

import (
	"github.com/eddydb/eddy/planner/bind/build"
	"github.com/eddydb/eddy/planner/bind/coerce"
	"github.com/eddydb/eddy/planner/bind/domains"
)

// Resolver makes calls.
type Resolver struct {
	*build.Builder
	domains *domains.Checker
	coerce  *coerce.Coercer
}

// New returns the Resolver of one statement.
func New(domains *domains.Checker, coerce *coerce.Coercer) *Resolver {
	return &Resolver{Builder: domains.Builder, domains: domains, coerce: coerce}
}
