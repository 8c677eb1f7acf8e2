package executor

import (
	"errors"
	"iter"

	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/sql/types"
)

func (c *compiler) generate(n *plan.Generate) operator {
	sets := make([]candidates, len(n.Calls))
	for i, call := range n.Calls {
		arguments := c.arguments(call.Function, c.exprs(call.Args))
		sets[i] = func(f *frame, emit func(types.Value) error) error {
			values, err := arguments(f)
			if values == nil {
				return err
			}
			return call.Function.Generator(f.Context, values, emit)
		}
	}
	return func(f *frame, emit func() error) error {
		var number int64
		row := func() error {
			if number++; n.Ordinality != 0 {
				f.slots[n.Ordinality] = types.NewInt(number)
			}
			if err := f.step(); err != nil {
				return err
			}
			return emit()
		}
		if len(sets) > 1 {
			return inLockstep(f, sets, n.Columns, row)
		}
		return sets[0](f, func(v types.Value) error {
			f.slots[n.Columns[0]] = v
			return row()
		})
	}
}

var errAbandoned = errors.New("set abandoned")

// inLockstep draws one value from each set for each row, until all have ended.
func inLockstep(f *frame, sets []candidates, columns []plan.Column, emit func() error) error {
	var failure error
	draws := make([]func() (types.Value, bool), len(sets))
	for i, set := range sets {
		draw, stop := iter.Pull(func(yield func(types.Value) bool) {
			err := set(f, func(v types.Value) error {
				if !yield(v) {
					return errAbandoned
				}
				return nil
			})
			if failure == nil {
				failure = err
			}
		})
		defer stop()
		draws[i] = draw
	}
	for {
		more := false
		for i, draw := range draws {
			v, drawn := draw()
			f.slots[columns[i]], more = v, more || drawn
		}
		if failure != nil || !more {
			return failure
		}
		if err := emit(); err != nil {
			return err
		}
	}
}
