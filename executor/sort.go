package executor

import (
	"cmp"
	"slices"

	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/sql/types"
)

// boundedOperator is an operator that may leave out all but its first rows.
type boundedOperator func(f *frame, first int64, emit func() error) error

// sortedRow starts with its sort keys.
type sortedRow struct {
	values  []types.Value
	arrival int
}

// compareKeys orders two rows that start with keys.
func compareKeys(keys []plan.SortKey, a, b []types.Value) int {
	for i, key := range keys {
		order := types.Compare(a[i], b[i])
		if order == 0 {
			continue
		}
		reversed := key.Descending
		if a[i].IsNull() || b[i].IsNull() {
			reversed = key.NullsFirst
		}
		if reversed {
			return -order
		}
		return order
	}
	return 0
}

// sortRows sorts stably, and can be cancelled.
func sortRows(f *frame, keys []plan.SortKey, rows []sortedRow) (err error) {
	slices.SortFunc(rows, func(a, b sortedRow) int {
		if err != nil {
			return 0
		}
		err = f.step()
		return cmp.Or(compareKeys(keys, a.values, b.values), cmp.Compare(a.arrival, b.arrival))
	})
	return err
}

func (c *compiler) sort(n *plan.Sort, needed plan.Columns) boundedOperator {
	exprs := plan.SortExprs(n.Keys)
	input, keys, columns := c.operator(n.Input, needed.Union(reads(exprs...))), c.exprs(exprs), layoutOf(n.Input, needed)
	return func(f *frame, first int64, emit func() error) error {
		s := sorter{keys: n.Keys, first: first, memory: account{frame: f}}
		defer s.memory.release()
		row := make([]types.Value, len(keys), len(keys)+len(columns))
		err := input(f, func() error {
			if err := keys.into(f, row); err != nil || s.beaten(row) {
				return err
			}
			return s.add(slices.Clone(columns.save(f, row)))
		})
		if err == nil {
			err = sortRows(f, n.Keys, s.rows)
		}
		for i := 0; err == nil && i < len(s.rows); i++ {
			columns.restore(f, s.rows[i].values[len(keys):])
			if err = f.step(); err == nil {
				err = emit()
			}
		}
		return err
	}
}

// sorter collects rows. If only the first few are wanted, it never holds much
// more than twice that many.
type sorter struct {
	keys     []plan.SortKey
	first    int64
	memory   account
	rows     []sortedRow
	arrivals int
	// last is a row known to have first-1 others before it, or nil.
	last []types.Value
}

const minSortBatch = 256

func (s *sorter) beaten(row []types.Value) bool {
	return s.last != nil && compareKeys(s.keys, row, s.last) >= 0
}

func (s *sorter) add(row []types.Value) error {
	s.rows, s.arrivals = append(s.rows, sortedRow{row, s.arrivals}), s.arrivals+1
	if err := s.memory.hold(row); err != nil || len(s.rows) < minSortBatch || int64(len(s.rows))/2 < s.first {
		return err
	}
	if err := sortRows(s.memory.frame, s.keys, s.rows); err != nil {
		return err
	}
	s.rows = slices.Delete(s.rows, int(s.first), len(s.rows))
	s.last = s.rows[s.first-1].values
	s.memory.release()
	for _, kept := range s.rows {
		if err := s.memory.hold(kept.values); err != nil {
			return err
		}
	}
	return nil
}
