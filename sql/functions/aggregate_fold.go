package functions

import (
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
)

// Fold returns the aggregate that combines values by an associative operation.
func Fold(name string, t *types.Type, combine func(a, b types.Value) (types.Value, error)) Function {
	return aggregateOf(name, takes(t), t, func() Accumulator { return &foldState{combine: combine} })
}

type foldState struct {
	combine func(a, b types.Value) (types.Value, error)
	value   types.Value
}

func (s *foldState) Add(_ *Context, args []types.Value) (err error) {
	if s.value.IsNull() {
		s.value = args[0]
		return nil
	}
	s.value, err = s.combine(s.value, args[0])
	return err
}

func (s *foldState) Result(*Context) (types.Value, error) { return s.value, nil }

func (s *foldState) Size() int { return s.value.Footprint() }

// Collecting returns the aggregate that keeps its values, and is NULL without any. finish must not modify them, and may call sqlerr.Abort.
func Collecting(name string, arg, result *types.Type, finish func([]types.Value) types.Value) Function {
	return aggregateOf(name, takes(arg), result, func() Accumulator { return &collectingState{finish: finish} })
}

type collectingState struct {
	itemCollector
	finish func([]types.Value) types.Value
}

func (s *collectingState) Result(*Context) (_ types.Value, err error) {
	if s.items == nil {
		return types.Null, nil
	}
	defer sqlerr.Catch(&err)
	return s.finish(s.items), nil
}
