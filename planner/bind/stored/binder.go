package stored

import (
	"github.com/eddydb/eddy/planner/bind/build"
	"github.com/eddydb/eddy/planner/bind/coerce"
	"github.com/eddydb/eddy/planner/bind/expr"
	"github.com/eddydb/eddy/planner/bind/lookup"
)

// Binder stores expressions, and binds stored ones.
type Binder struct {
	*build.Builder
	names  *lookup.Resolver
	coerce *coerce.Coercer
	exprs  *expr.Binder
}

// New returns the Binder of one statement.
func New(names *lookup.Resolver, coerce *coerce.Coercer, exprs *expr.Binder) *Binder {
	return &Binder{Builder: names.Builder, names: names, coerce: coerce, exprs: exprs}
}
