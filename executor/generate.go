package executor

import (
	"errors"
	"iter"

	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/sql/types"
)

func (c *compiler) generate(n *plan.Generate) operator {
	if function := n.Calls[0].Function; function.Table != nil {
		return numbered(n.Ordinality, c.tableFunction(n))
	}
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
	return numbered(n.Ordinality, func(f *frame, emit func() error) error {
		if len(sets) > 1 {
			return inLockstep(f, sets, n.Columns, emit)
		}
		return sets[0](f, func(v types.Value) error {
			f.slots[n.Columns[0]] = v
			return emit()
		})
	})
}

func (c *compiler) tableFunction(n *plan.Generate) operator {
	call := n.Calls[0]
	arguments := c.arguments(call.Function, c.exprs(call.Args))
	return func(f *frame, emit func() error) error {
		values, err := arguments(f)
		if values == nil {
			return err
		}
		return call.Function.Table(f.Context, values, func(row []types.Value) error {
			layout(n.Columns).restore(f, row)
			return emit()
		})
	}
}

// numbered counts input's rows in a column, unless that is 0.
func numbered(column plan.Column, input operator) operator {
	return func(f *frame, emit func() error) error {
		var number int64
		return input(f, func() error {
			number++
			if column != 0 {
				f.slots[column] = types.NewInt(number)
			}
			if err := f.step(); err != nil {
				return err
			}
			return emit()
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
			f.slots[columns[i]] = v
			more = more || drawn
		}
		if failure != nil || !more {
			return failure
		}
		if err := emit(); err != nil {
			return err
		}
	}
}
