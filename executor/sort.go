package executor

import (
	"cmp"
	"math"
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

func compareSorted(keys []plan.SortKey, a, b sortedRow) int {
	return cmp.Or(compareKeys(keys, a.values, b.values), cmp.Compare(a.arrival, b.arrival))
}

// sortRows sorts stably, and can be cancelled.
func sortRows(f *frame, keys []plan.SortKey, rows []sortedRow) (err error) {
	slices.SortFunc(rows, func(a, b sortedRow) int {
		if err != nil {
			return 0
		}
		err = f.step()
		return compareSorted(keys, a, b)
	})
	return err
}

func (c *compiler) sort(n *plan.Sort, needed plan.Columns) boundedOperator {
	exprs := plan.SortExprs(n.Keys)
	input, keys, columns := c.operator(n.Input, needed.Union(reads(exprs...))), c.exprs(exprs), layoutOf(n.Input, needed)
	room := cmp.Or(c.sortMemory, math.MaxInt)
	return func(f *frame, first int64, emit func() error) error {
		s := sorter{keys: n.Keys, first: first, memory: account{frame: f}, room: room}
		defer s.close()
		row := make([]types.Value, len(keys), len(keys)+len(columns))
		err := input(f, func() error {
			if err := keys.into(f, row); err != nil || s.beaten(row) {
				return err
			}
			return s.add(slices.Clone(columns.save(f, row)))
		})
		if err != nil {
			return err
		}
		return s.each(func(sorted []types.Value) error {
			if err := f.step(); err != nil {
				return err
			}
			columns.restore(f, sorted[len(keys):])
			return emit()
		})
	}
}

// sorter collects rows. If only the first few are wanted, it never holds much
// more than twice that many. Whenever they take more than room, they go to a file.
type sorter struct {
	keys     []plan.SortKey
	first    int64
	memory   account
	room     int
	spilled  spill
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
	s.rows = append(s.rows, sortedRow{row, s.arrivals})
	s.arrivals = s.arrivals + 1
	if err := s.memory.hold(row); err != nil {
		return err
	}
	if s.memory.bytes > s.room {
		return s.spill()
	}
	if len(s.rows) < minSortBatch || int64(len(s.rows))/2 < s.first {
		return nil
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

func (s *sorter) spill() error {
	f := s.memory.frame
	if s.spilled.file == nil {
		file, err := f.view.NewScratch()
		if err != nil {
			return err
		}
		s.spilled.file = file
	}
	if err := sortRows(f, s.keys, s.rows); err != nil {
		return err
	}
	rows := s.rows
	s.rows = nil
	s.memory.release()
	return s.spilled.add(f, rows)
}

// each yields the rows in order.
func (s *sorter) each(emit func([]types.Value) error) error {
	if s.spilled.file != nil {
		if err := s.spill(); err != nil {
			return err
		}
		return s.spilled.merge(s.keys, s.room, emit)
	}
	err := sortRows(s.memory.frame, s.keys, s.rows)
	for i := 0; err == nil && i < len(s.rows); i++ {
		err = emit(s.rows[i].values)
	}
	return err
}

func (s *sorter) close() {
	s.memory.release()
	if s.spilled.file != nil {
		_ = s.spilled.file.Close() // the next start removes what is left
	}
}
