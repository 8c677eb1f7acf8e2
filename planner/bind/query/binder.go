package query

import (
	"github.com/eddydb/eddy/planner/bind/build"
	"github.com/eddydb/eddy/planner/bind/coerce"
	"github.com/eddydb/eddy/planner/bind/domains"
	"github.com/eddydb/eddy/planner/bind/expr"
	"github.com/eddydb/eddy/planner/bind/lookup"
	"github.com/eddydb/eddy/planner/bind/notes"
	"github.com/eddydb/eddy/planner/bind/overload"
	"github.com/eddydb/eddy/planner/bind/stored"
)

// Binder binds queries.
type Binder struct {
	*build.Builder
	names     *lookup.Resolver
	notes     *notes.Recorder
	domains   *domains.Checker
	coerce    *coerce.Coercer
	overloads *overload.Resolver
	exprs     *expr.Binder
	stored    *stored.Binder

	From *FromBinder
	With *WithBinder
	// NewTrial returns a binder with a plan of its own, to try something without effect. The caller of New must set it.
	NewTrial func(build.Request) *Binder
}

// New returns the Binder of one statement.
func New(
	names *lookup.Resolver,
	notes *notes.Recorder,
	domains *domains.Checker,
	coerce *coerce.Coercer,
	overloads *overload.Resolver,
	exprs *expr.Binder,
	stored *stored.Binder,
) *Binder {
	b := &Binder{
		Builder:   names.Builder,
		names:     names,
		notes:     notes,
		domains:   domains,
		coerce:    coerce,
		overloads: overloads,
		exprs:     exprs,
		stored:    stored,
	}
	b.From = &FromBinder{b}
	b.With = &WithBinder{Binder: b}
	return b
}
