package write

import (
	"github.com/eddydb/eddy/planner/bind/build"
	"github.com/eddydb/eddy/planner/bind/coerce"
	"github.com/eddydb/eddy/planner/bind/domains"
	"github.com/eddydb/eddy/planner/bind/expr"
	"github.com/eddydb/eddy/planner/bind/lookup"
	"github.com/eddydb/eddy/planner/bind/notes"
	"github.com/eddydb/eddy/planner/bind/overload"
	"github.com/eddydb/eddy/planner/bind/query"
	"github.com/eddydb/eddy/planner/bind/stored"
	"github.com/eddydb/eddy/sql/schema"
)

// Binder binds writes.
type Binder struct {
	*build.Builder
	names     *lookup.Resolver
	notes     *notes.Recorder
	domains   *domains.Checker
	coerce    *coerce.Coercer
	overloads *overload.Resolver
	exprs     *expr.Binder
	stored    *stored.Binder
	queries   *query.Binder

	// cascading holds the tables whose referrers are in the plan's rules.
	cascading []*schema.Table
	// lockedTrees holds those that lockPartitionTree has had.
	lockedTrees []*schema.Table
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
	queries *query.Binder,
) *Binder {
	return &Binder{
		Builder:   names.Builder,
		names:     names,
		notes:     notes,
		domains:   domains,
		coerce:    coerce,
		overloads: overloads,
		exprs:     exprs,
		stored:    stored,
		queries:   queries,
	}
}
