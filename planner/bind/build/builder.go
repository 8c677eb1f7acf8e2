package build

import (
	"slices"

	"github.com/eddydb/eddy/planner/optimize"
	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/planner/predicate"
	"github.com/eddydb/eddy/sql/functions"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
	"github.com/eddydb/eddy/storage/lock"
)

// Builder is one statement's plan while it is being made.
type Builder struct {
	// Request is changed, and then restored, while stored text is bound.
	Request
	Plan *plan.Plan
	// Functions is where the statement finds its functions, operators and casts.
	Functions *functions.Registry
	Optimizer optimize.Optimizer
	// Origins says where each plan.Column comes from.
	Origins []Origin
	// Effects collects the rows that the statement writes and locks, until WithEffects gives it a Main.
	Effects plan.Modify
	// Unrepeatable names something the statement uses whose value depends on more
	// than the data, the time and the settings that a subscription keeps.
	Unrepeatable string
	// ShowsRowID is set if a result would hold a ctid.
	ShowsRowID bool
	// Lifted and pinned mark the statement's literals that became slots, and those
	// on whose values the plan came to depend all the same.
	Lifted, pinned []bool
	// sessionEnv and sessionPath are the request's, which stored text replaces while it is bound.
	sessionEnv  *types.Env
	sessionPath []string
	uses        textUses
	// proofs is made by the first call of Prover.
	proofs *predicate.Prover
}

// New starts the plan of a request.
func New(request Request) *Builder {
	params := slices.Clone(request.Params)
	for i, t := range params {
		params[i] = request.Catalog.Current(t)
	}
	b := &Builder{
		Request:     request,
		Plan:        &plan.Plan{ColumnTypes: make([]*types.Type, 1), ColumnCollations: make([]types.Collation, 1)},
		Origins:     make([]Origin, 1),
		Lifted:      make([]bool, len(request.Statement.Literals)),
		pinned:      make([]bool, len(request.Statement.Literals)),
		sessionEnv:  request.Env,
		sessionPath: request.SearchPath,
	}
	b.Plan.Catalog = request.Catalog
	b.Plan.Parameters = plan.Parameters{Params: params, UsedParams: map[int]bool{}}
	for _, table := range request.Transitions {
		b.Plan.Transitions = append(b.Plan.Transitions, plan.Transition{Name: table.Name, RowType: table.RowType})
	}
	b.SeeAll()
	if request.BuiltinOnly {
		b.SeeOnly(nil)
	}
	b.startOptimizer()
	return b
}

func (b *Builder) pinnedLiterals() []int {
	var pinned []int
	for i, lifted := range b.Lifted {
		if !lifted || b.pinned[i] {
			pinned = append(pinned, i)
		}
	}
	return pinned
}

// FinishPlan returns the plan, which can no longer gain columns or pin literals.
func (b *Builder) FinishPlan() *plan.Plan {
	b.Plan.Columns = len(b.Origins)
	b.Plan.Pinned = b.pinnedLiterals()
	return b.Plan
}

// WithEffects returns an outermost query or write, inside a plan.Modify if any part of it writes or locks rows.
func (b *Builder) WithEffects(statement plan.Statement) plan.Statement {
	if !b.Effects.WritesRows() && b.Effects.Locking == "" {
		return statement
	}
	modify := b.Effects
	modify.Main = statement
	return &modify
}

// Notice has a NOTICE sent when the plan runs.
func (b *Builder) Notice(code sqlerr.Code, format string, args ...any) {
	b.Plan.Notices = append(b.Plan.Notices, sqlerr.New(code, format, args...))
}

// Warn has a WARNING sent when the plan runs.
func (b *Builder) Warn(code sqlerr.Code, format string, args ...any) {
	b.Plan.Warnings = append(b.Plan.Warnings, sqlerr.New(code, format, args...))
}

// Lock has the statement lock an object. A stronger mode takes the place of a weaker one,
// since a statement that held the one while it waited for the other could deadlock.
func (b *Builder) Lock(object schema.Object, mode lock.Mode) {
	id := object.Head().ID
	for i, listed := range b.Plan.Locks {
		switch {
		case listed.Table != id:
		case listed.Mode.Covers(mode):
			return
		case mode.Covers(listed.Mode):
			b.Plan.Locks[i].Mode = mode
			return
		}
	}
	b.Plan.Locks = append(b.Plan.Locks, plan.TableLock{Table: id, Mode: mode})
}

// SessionPath returns the search path of the session, also while stored text is bound.
func (b *Builder) SessionPath() []string { return b.sessionPath }

// EvaluateNow computes an expression that reads no column, for DDL that keeps only its value.
func (b *Builder) EvaluateNow(e *plan.Expr) (types.Value, error) {
	if plan.UsageOf(e).Volatility > functions.Stable {
		return types.Null, sqlerr.Unsupported("a volatile function in this place").At(StartOf(e))
	}
	if err := b.Plan.Authorize(b.Rights); err != nil {
		return types.Null, err
	}
	soFar := *b.Plan
	soFar.Columns = len(b.Origins)
	return b.Evaluate(&b.Request, &soFar, e)
}
