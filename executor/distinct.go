package executor

import (
	"github.com/eddydb/eddy/executor/spill"
	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/sql/types"
)

// distinct keeps the first row with each key, in their order. Rows stream for as long as their keys fit in memory.
func (c *compiler) distinct(n *plan.Distinct, needed plan.Columns) operator {
	input := c.operator(n.Input, needed.With(n.On...))
	orders := c.ColumnOrders(n.On)
	return func(f *frame, emit func() error) error {
		account := f.Memory.Account()
		defer account.Release()
		var overflow distinctOverflow
		defer overflow.close()
		seen := map[string]struct{}{}
		var key []byte
		err := input(f, func() error {
			key = layout(n.On).key(f, orders, key[:0])
			if _, repeated := seen[string(key)]; repeated {
				return nil
			}
			if overflow.rows == nil && account.TryGrow(keySize(key)) {
				seen[string(key)] = struct{}{}
				return emit()
			}
			if overflow.rows == nil {
				overflow = distinctOverflow{columns: layoutOf(n.Input, needed), rows: spill.NewSorter(f.space())}
			}
			return overflow.add(f, key)
		})
		if err != nil || overflow.rows == nil {
			return err
		}
		seen = nil
		account.Release()
		return overflow.yield(f, emit)
	}
}

// distinctOverflow has the rows whose keys did not fit in memory.
type distinctOverflow struct {
	columns layout
	// rows is sorted by key. Each ends with its position.
	rows  *spill.Sorter
	count int64
	row   []types.Value
}

func (o *distinctOverflow) close() { o.rows.Close() }

func (o *distinctOverflow) add(f *frame, key []byte) error {
	o.row = append(o.columns.save(f, o.row[:0]), types.NewInt(o.count))
	o.count++
	return o.rows.Add(key, o.row)
}

func (o *distinctOverflow) yield(f *frame, emit func() error) error {
	firsts := spill.NewSorter(f.space())
	defer firsts.Close()
	var position []byte
	err := eachFirst(o.rows, func(row []types.Value) error {
		position = appendPosition(position[:0], row[len(o.columns)].Int())
		return firsts.Add(position, row[:len(o.columns)])
	})
	if err != nil {
		return err
	}
	o.close()
	return f.yieldSorted(o.columns, firsts, emit)
}

// eachFirst sorts rows, and passes the first with each key to emit.
func eachFirst(rows *spill.Sorter, emit func([]types.Value) error) error {
	var last []byte
	started := false
	return rows.Each(func(row []types.Value) error {
		if started && rows.HasKey(last) {
			return nil
		}
		started = true
		last = append(last[:0], rows.Key()...)
		return emit(row)
	})
}
