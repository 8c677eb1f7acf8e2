package expr

import (
	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/eddydb/eddy/planner/bind/build"
	"github.com/eddydb/eddy/planner/bind/coerce"
	"github.com/eddydb/eddy/planner/bind/domains"
	"github.com/eddydb/eddy/planner/bind/literals"
	"github.com/eddydb/eddy/planner/bind/lookup"
	"github.com/eddydb/eddy/planner/bind/notes"
	"github.com/eddydb/eddy/planner/bind/overload"
)

// Binder binds expressions. It hands the kinds of node that have many rules to binders of their own.
type Binder struct {
	*build.Builder
	names     *lookup.Resolver
	notes     *notes.Recorder
	literals  *literals.Binder
	domains   *domains.Checker
	coerce    *coerce.Coercer
	overloads *overload.Resolver

	Calls      *CallBinder
	Windows    *WindowBinder
	Subqueries *SubqueryBinder
	Paths      *PathBinder
	json       *jsonBinder
}

// New returns the Binder of one statement.
func New(
	names *lookup.Resolver,
	notes *notes.Recorder,
	literals *literals.Binder,
	domains *domains.Checker,
	coerce *coerce.Coercer,
	overloads *overload.Resolver,
) *Binder {
	b := &Binder{
		Builder:   names.Builder,
		names:     names,
		notes:     notes,
		literals:  literals,
		domains:   domains,
		coerce:    coerce,
		overloads: overloads,
	}
	b.Calls = &CallBinder{Binder: b}
	b.Windows = &WindowBinder{b}
	b.Subqueries = &SubqueryBinder{Binder: b, columnNames: map[*pg.SubLink]string{}}
	b.Paths = &PathBinder{b}
	b.json = &jsonBinder{b}
	return b
}
