package executor

import (
	"github.com/eddydb/eddy/executor/spill"
	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/sql/types"
)

func (c *compiler) setOperation(n *plan.SetOperation) operator {
	left := c.renamed(n.Left, n.LeftColumns, n.Columns)
	right := c.renamed(n.Right, n.RightColumns, n.Columns)
	if n.Kind != plan.UnionAll {
		return pairOff(left, right, n.Columns, c.ColumnOrders(n.Columns), n.Kind == plan.IntersectAll)
	}
	return func(f *frame, emit func() error) error {
		if err := left(f, emit); err != nil {
			return err
		}
		return right(f, emit)
	}
}

// renamed compiles a node, and copies some of its columns to others.
func (c *compiler) renamed(node plan.Node, from, to []plan.Column) operator {
	input := c.operator(node, plan.Columns{}.With(from...))
	return func(f *frame, emit func() error) error {
		return input(f, func() error {
			for i, column := range from {
				f.slots[to[i]] = f.slots[column]
			}
			return emit()
		})
	}
}

// pairOff pairs each left row with an equal right row not yet used. INTERSECT ALL keeps the paired, and EXCEPT ALL the others.
func pairOff(left, right operator, columns layout, orders types.Orders, keepPaired bool) operator {
	return func(f *frame, emit func() error) error {
		unused := spill.NewMap(f.space())
		defer unused.Close()
		var key []byte
		err := right(f, func() error {
			key = columns.key(f, orders, key[:0])
			count, err := unused.Get(key)
			if err != nil {
				return err
			}
			return unused.Put(key, count+1)
		})
		if err != nil {
			return err
		}
		return left(f, func() error {
			key = columns.key(f, orders, key[:0])
			count, err := unused.Get(key)
			paired := count > 0
			if paired {
				err = unused.Put(key, count-1)
			}
			if err != nil || paired != keepPaired {
				return err
			}
			return emit()
		})
	}
}
