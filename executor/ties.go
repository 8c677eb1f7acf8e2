package executor

import (
	"errors"

	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/sql/types"
)

func (c *compiler) limitWithTies(n *plan.LimitWithTies, needed plan.Columns) operator {
	input := c.operator(n.Input, needed.Union(reads(n.Keys...)))
	keys := c.exprs(n.Keys)
	orders := plan.HashOrders(n.Keys...)
	bounds := c.exprs([]*plan.Expr{n.Offset, n.Count})
	errFull := errors.New("ties ended") // its own, as it may pass through other limits
	return func(f *frame, emit func() error) error {
		skip, end, err := limitBounds(f, bounds)
		if err != nil || end == skip {
			return err
		}
		var position int64
		last := make([]types.Value, len(keys))
		row := make([]types.Value, len(keys))
		err = input(f, func() error {
			position++
			if position <= skip {
				return nil
			}
			if err := keys.into(f, row); err != nil {
				return err
			}
			if position > end && !orders.Equal(row, last) {
				return errFull
			}
			last, row = row, last
			return emit()
		})
		if errors.Is(err, errFull) {
			return nil
		}
		return err
	}
}
