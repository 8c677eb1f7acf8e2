package executor

import (
	"slices"

	"github.com/eddydb/eddy/executor/spill"
	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/sql/types"
)

// rowSet answers IN over rows. Those without a NULL are found by their key. Any other can at
// best make the answer NULL, and is looked for only if the key finds nothing.
type rowSet struct {
	orders types.Orders
	keys   spill.Map
	// partial has the rows with a NULL, and complete the others.
	complete, partial spill.Rows
	key               []byte
}

func (c *compiler) inRows(e *plan.Expr, subject evaluators) evaluator {
	rows := c.operator(e.Query, plan.Columns{}.With(e.Columns...))
	index := c.newMemo()
	orders := plan.HashOrders(e.Args...)
	correlated := !plan.UsageOfNode(e.Query).Free().Empty()
	return func(f *frame) (types.Value, error) {
		row := make([]types.Value, len(subject))
		if err := subject.into(f, row); err != nil {
			return types.Null, err
		}
		set, filled := f.memos[index].state.(*rowSet)
		if filled {
			return set.contains(f, row)
		}
		space := f.space()
		set = &rowSet{orders: orders, keys: spill.NewMap(space), complete: spill.NewRows(space), partial: spill.NewRows(space)}
		if correlated {
			defer set.close()
		} else {
			f.memos[index].state = set
		}
		if err := set.fill(f, rows, e.Columns); err != nil {
			return types.Null, err
		}
		return set.contains(f, row)
	}
}

func (s *rowSet) keyOf(row []types.Value) []byte {
	s.key = s.orders.AppendKey(s.key[:0], row)
	return s.key
}

func (s *rowSet) fill(f *frame, rows operator, columns layout) error {
	var row []types.Value
	return rows(f, func() error {
		row = columns.save(f, row[:0])
		if isNew, err := s.keys.Insert(s.keyOf(row)); err != nil || !isNew {
			return err
		}
		if slices.ContainsFunc(row, types.Value.IsNull) {
			return s.partial.Append(row)
		}
		return s.complete.Append(row)
	})
}

func (s *rowSet) contains(f *frame, row []types.Value) (types.Value, error) {
	hasNull := slices.ContainsFunc(row, types.Value.IsNull)
	if !hasNull {
		if found, err := s.keys.Has(s.keyOf(row)); found || err != nil {
			return types.NewBool(found), err
		}
	}
	unknown, err := s.mayContain(f, &s.partial, row)
	if !unknown && err == nil && hasNull {
		unknown, err = s.mayContain(f, &s.complete, row)
	}
	if unknown {
		return types.Null, err
	}
	return types.NewBool(false), err
}

// mayContain reports whether any of rows differs from row only where one of them has a NULL.
func (s *rowSet) mayContain(f *frame, rows *spill.Rows, row []types.Value) (bool, error) {
	for i := range rows.Len() {
		if err := f.step(); err != nil {
			return false, err
		}
		if s.mayEqual(row, rows.At(i)) {
			return true, nil
		}
	}
	return false, nil
}

func (s *rowSet) mayEqual(a, b []types.Value) bool {
	for i, order := range s.orders {
		if !a[i].IsNull() && !b[i].IsNull() && order.Compare(a[i], b[i]) != 0 {
			return false
		}
	}
	return true
}

func (s *rowSet) close() {
	s.keys.Close()
	s.complete.Close()
	s.partial.Close()
}
