package bind

import (
	"github.com/eddydb/eddy/planner/bind/build"
	"github.com/eddydb/eddy/planner/bind/coerce"
	"github.com/eddydb/eddy/planner/bind/domains"
	"github.com/eddydb/eddy/planner/bind/expr"
	"github.com/eddydb/eddy/planner/bind/literals"
	"github.com/eddydb/eddy/planner/bind/lookup"
	"github.com/eddydb/eddy/planner/bind/notes"
	"github.com/eddydb/eddy/planner/bind/overload"
	"github.com/eddydb/eddy/planner/bind/query"
	"github.com/eddydb/eddy/planner/bind/stored"
	"github.com/eddydb/eddy/planner/bind/write"
)

// Binder binds one statement. One goroutine uses it.
type Binder struct {
	*build.Builder
	Names     *lookup.Resolver
	Notes     *notes.Recorder
	Literals  *literals.Binder
	Domains   *domains.Checker
	Coerce    *coerce.Coercer
	Overloads *overload.Resolver
	Exprs     *expr.Binder
	Stored    *stored.Binder
	Queries   *query.Binder
	Writes    *write.Binder
}

// New returns a binder for a request's statement.
func New(request build.Request) *Binder {
	b := &Binder{Builder: build.New(request)}
	b.Names = lookup.New(b.Builder)
	b.Notes = notes.New(b.Names)
	b.Literals = literals.New(b.Names)
	b.Domains = domains.New(b.Builder)
	b.Coerce = coerce.New(b.Literals, b.Domains)
	b.Overloads = overload.New(b.Domains, b.Coerce)
	b.Exprs = expr.New(b.Names, b.Notes, b.Literals, b.Domains, b.Coerce, b.Overloads)
	b.Stored = stored.New(b.Names, b.Coerce, b.Exprs)
	b.Queries = query.New(b.Names, b.Notes, b.Domains, b.Coerce, b.Overloads, b.Exprs, b.Stored)
	b.Writes = write.New(b.Names, b.Notes, b.Domains, b.Coerce, b.Overloads, b.Exprs, b.Stored, b.Queries)

	b.Domains.BindCheck = b.Stored.BindCondition
	b.Overloads.BindDefault = b.Stored.BindParameterDefault
	b.Exprs.Subqueries.BindSelect = b.Queries.TypedSelect
	b.Queries.With.BindWrite = b.Writes.Bind
	b.Exprs.Calls.NewTrial = func(request build.Request) *expr.Binder { return New(request).Exprs }
	b.Queries.NewTrial = func(request build.Request) *query.Binder { return New(request).Queries }
	return b
}
