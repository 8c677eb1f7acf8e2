package functions

import (
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
)

// aggregateBuilder resolves a user's aggregate for one call.
type aggregateBuilder struct {
	registry *Registry
	catalog  *schema.Catalog
	call     *Function
}

// Aggregating completes what CallOf has returned for a user's aggregate.
func (r *Registry) Aggregating(catalog *schema.Catalog, call *Function) (*Function, error) {
	b := aggregateBuilder{r.withoutUserCasts(), catalog, call}
	aggregation := call.Stored.Routine.Aggregation
	plain, err := b.inMode(&aggregation.Plain)
	if err != nil || aggregation.Moving == nil {
		return plain, err
	}
	plain.Moving, err = b.inMode(aggregation.Moving)
	if err != nil {
		return nil, err
	}
	if plain.Moving.Result != plain.Result {
		return nil, b.errTypes("one result type in both modes")
	}
	plain.Volatility = max(plain.Volatility, plain.Moving.Volatility)
	return plain, nil
}

// inMode checks again all that keeps a value from being read as another kind. The functions may have been altered since
// the aggregate was made, and only now are its placeholders known.
func (b aggregateBuilder) inMode(mode *schema.AggregateMode) (*Function, error) {
	placeholders, _ := b.registry.substitution(b.call.declared, b.call.Args) // which CallOf has found consistent
	state, err := placeholders.resolve(b.catalog.Current(mode.State.Type.Type))
	if err != nil {
		return nil, err
	}
	steps := &aggregateSteps{state: state}
	if mode.Initial != nil {
		steps.initial = initialState(state, *mode.Initial)
	}
	if err := b.resolveSteps(steps, mode); err != nil {
		return nil, err
	}
	if steps.transition.Result != state || steps.inverse != nil && steps.inverse.Result != state {
		return nil, b.errTypes("a transition function that returns its transition type")
	}
	startsFromFirstValue := !steps.transition.CalledOnNull && mode.Initial == nil
	if startsFromFirstValue && (len(b.call.Args) == 0 || !IsBinaryCoercible(b.call.Args[0], state)) {
		return nil, b.errTypes("compatible input type and transition type")
	}
	if steps.inverse != nil && steps.inverse.CalledOnNull != steps.transition.CalledOnNull {
		return nil, ErrUnlikeStrictness
	}
	f := *b.call
	f.Scalar = nil
	f.Aggregate = steps.start
	f.Volatility = steps.volatility()
	f.CalledOnNull = steps.transition.CalledOnNull
	f.Result = state
	if steps.final != nil {
		f.Result = steps.final.Result
	}
	return &f, nil
}

// ErrUnlikeStrictness refuses a moving mode that would take out rows which it has not added.
var ErrUnlikeStrictness = sqlerr.New(sqlerr.InvalidFunctionDefinition,
	"strictness of aggregate's forward and inverse transition functions must match")

func (b aggregateBuilder) errTypes(need string) error {
	return sqlerr.New(sqlerr.InvalidFunctionDefinition, "aggregate %s needs to have %s", b.call.Label(), need)
}

func (b aggregateBuilder) resolveSteps(steps *aggregateSteps, mode *schema.AggregateMode) (err error) {
	args := append(takes(steps.state), b.call.Args...)
	steps.transition, err = b.step(mode.Transition, args)
	if err != nil {
		return err
	}
	steps.inverse, err = b.step(mode.Inverse, args)
	if err != nil {
		return err
	}
	if mode.FinalExtra {
		steps.extraNulls = len(b.call.Args)
	}
	steps.final, err = b.step(mode.Final, args[:1+steps.extraNulls])
	return err
}

// step returns nil for no function. It is the aggregate's owner who must be allowed to execute one.
func (b aggregateBuilder) step(ref schema.Ref, args []*types.Type) (*Function, error) {
	if ref.IsZero() {
		return nil, nil
	}
	f, err := b.registry.referredScalar(b.catalog, ref, args)
	if err != nil {
		return nil, err
	}
	aggregate := b.call.Stored.Routine
	if f.Stored != nil {
		f.Stored.Collation = b.call.Stored.Collation
		return f, b.catalog.RightsOf(aggregate.OwnerID(), aggregate.Database).Require(f.Stored.Routine, schema.Execute)
	}
	if f.Volatility > Stable {
		return nil, sqlerr.Unsupported("the function %s in an aggregate", f.Name)
	}
	return f.InCollation(b.call.Stored.Collation)
}

// InWindow returns the form of an aggregate or a window function that serves a frame, whose start may move.
func (f *Function) InWindow(startMoves bool) (*Function, bool) {
	if f.Stored == nil {
		return f, true
	}
	aggregation := f.Stored.Routine.Aggregation
	plainServes := aggregation.Plain.FinalModify == schema.ReadOnly
	if f.Moving != nil && aggregation.Moving.FinalModify == schema.ReadOnly && (startMoves || !plainServes) {
		return f.Moving, true
	}
	return f, plainServes
}

// IsBinaryCoercible reports whether PostgreSQL passes a value of one type as another without a conversion.
func IsBinaryCoercible(from, to *types.Type) bool {
	if from == to {
		return true
	}
	cast := Builtin().declaredCast(from, to)
	return cast != nil && cast.Coercion == Implicit && cast.Convert == nil && from.Layout.Length == to.Layout.Length
}
