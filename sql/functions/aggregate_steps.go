package functions

import (
	"slices"

	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
)

// Retractor is an Accumulator that can give back its oldest row, so that a window's frame can move.
type Retractor interface {
	// Retract reports false if it cannot. The state is then of no more use.
	Retract(ctx *Context, args []types.Value) (bool, error)
}

// aggregateSteps is one mode of a user's aggregate, resolved for the types of one call.
type aggregateSteps struct {
	state *types.Type
	// initial is nil for NULL.
	initial func(*Context) (types.Value, error)
	// These have Scalars. Only transition is always set.
	transition, inverse, final *Function
	// extraNulls counts the arguments that final takes after the state.
	extraNulls int
}

// initialState reads the text of a first state: once, unless its meaning depends on the session or on the time.
func initialState(t *types.Type, text string) func(*Context) (types.Value, error) {
	if textVolatility(t) > Immutable {
		return func(ctx *Context) (types.Value, error) { return t.Parse(&ctx.Env, text) }
	}
	v, err := t.Parse(&types.Env{}, text)
	return func(*Context) (types.Value, error) { return v, err }
}

// volatility returns the greatest of the steps'.
func (s *aggregateSteps) volatility() (volatility Volatility) {
	if s.initial != nil {
		volatility = textVolatility(s.state)
	}
	for _, step := range []*Function{s.transition, s.inverse, s.final} {
		if step != nil {
			volatility = max(volatility, step.Volatility)
		}
	}
	return volatility
}

func (s *aggregateSteps) start() Accumulator {
	switch {
	case s.inverse != nil:
		return &movingState{steppedState{steps: s}}
	case s.transition.Name == "array_append":
		return &appendingState{steppedState: steppedState{steps: s}}
	}
	return &steppedState{steps: s}
}

// steppedState runs the steps. If the transition is strict, its caller skips the rows that have a NULL.
type steppedState struct {
	steps *aggregateSteps
	value types.Value
	size  int
	rows  int64
	// args is kept to save an allocation for each row.
	args []types.Value
}

// current returns the state after the rows so far.
func (s *steppedState) current(ctx *Context) (types.Value, error) {
	if s.rows == 0 && s.steps.initial != nil {
		return s.steps.initial(ctx)
	}
	return s.value, nil
}

// apply calls a step on a state and a row.
func (s *steppedState) apply(ctx *Context, step *Function, state types.Value, row []types.Value) (types.Value, error) {
	if state.IsNull() && !step.CalledOnNull {
		return types.Null, nil
	}
	s.args = append(append(s.args[:0], state), row...)
	defer clear(s.args)
	return step.Scalar(ctx, s.args)
}

func (s *steppedState) set(state types.Value, rows int64) {
	s.value = state
	s.size = state.Footprint()
	s.rows = rows
}

func (s *steppedState) Add(ctx *Context, row []types.Value) error {
	transition := s.steps.transition
	if s.rows == 0 && s.steps.initial == nil && !transition.CalledOnNull { // the first value is the first state
		s.set(row[0], 1)
		return nil
	}
	state, err := s.current(ctx)
	if err != nil {
		return err
	}
	state, err = s.apply(ctx, transition, state, row)
	s.set(state, s.rows+1)
	return err
}

func (s *steppedState) Result(ctx *Context) (types.Value, error) {
	state, err := s.current(ctx)
	final := s.steps.final
	if err != nil || final == nil {
		return state, err
	}
	if s.steps.extraNulls > 0 && !final.CalledOnNull {
		return types.Null, nil
	}
	return s.apply(ctx, final, state, make([]types.Value, s.steps.extraNulls))
}

func (s *steppedState) Size() int { return s.size }

// movingState is the state of a moving mode.
type movingState struct{ steppedState }

func (s *movingState) Add(ctx *Context, row []types.Value) error {
	err := s.steppedState.Add(ctx, row)
	if err == nil && s.value.IsNull() {
		return sqlerr.New(sqlerr.NullValueNotAllowed, "moving-aggregate transition function must not return null")
	}
	return err
}

func (s *movingState) Retract(ctx *Context, row []types.Value) (bool, error) {
	if s.rows == 1 {
		s.set(types.Null, 0)
		return true, nil
	}
	state, err := s.apply(ctx, s.steps.inverse, s.value, row)
	s.set(state, s.rows-1)
	return !state.IsNull(), err
}

// appendingState stands in for the built-in array_append, which would copy the whole state for each row.
type appendingState struct {
	steppedState
	collected itemCollector
	lower     int32
}

func (s *appendingState) Add(ctx *Context, row []types.Value) error {
	if s.rows > 0 {
		return s.collected.Add(ctx, row)
	}
	if err := s.steppedState.Add(ctx, row); err != nil {
		return err
	}
	s.lower = s.value.List().Dims[0].Lower
	return s.collected.Add(ctx, s.value.List().Items)
}

func (s *appendingState) Result(ctx *Context) (_ types.Value, err error) {
	if s.rows > 0 {
		s.value, err = arrayFrom(s.lower, slices.Clip(s.collected.items))
	}
	if err != nil {
		return types.Null, err
	}
	return s.steppedState.Result(ctx)
}

func (s *appendingState) Size() int { return s.collected.size }
