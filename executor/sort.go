package executor

import (
	"cmp"
	"slices"

	"github.com/eddydb/eddy/executor/spill"
	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/sql/memory"
	"github.com/eddydb/eddy/sql/types"
)

// minSortBatch is the least number of rows that a top-N sort collects before it drops the losers.
const minSortBatch = 256

// boundedOperator is an operator that may leave out all but its first rows.
type boundedOperator func(f *frame, first int64, emit func() error) error

// sortedRow starts with its sort keys.
type sortedRow struct {
	values  []types.Value
	arrival int
}

// sortKey is a plan.SortKey with its order resolved.
type sortKey struct {
	order                  types.Order
	descending, nullsFirst bool
}

func sortKeys(keys []plan.SortKey) []sortKey {
	resolved := make([]sortKey, len(keys))
	for i, key := range keys {
		resolved[i] = sortKey{order: key.Expr.Order(), descending: key.Descending, nullsFirst: key.NullsFirst}
	}
	return resolved
}

// inNaturalOrder returns the keys for rows whose values have been replaced by their sort keys.
func inNaturalOrder(keys []sortKey) []sortKey {
	natural := slices.Clone(keys)
	for i := range natural {
		natural[i].order = types.NaturalOrder
	}
	return natural
}

// compareKeys orders two rows that start with keys.
func compareKeys(keys []sortKey, a, b []types.Value) int {
	for i, key := range keys {
		order := key.order.Compare(a[i], b[i])
		if order == 0 {
			continue
		}
		reversed := key.descending
		if a[i].IsNull() || b[i].IsNull() {
			reversed = key.nullsFirst
		}
		if reversed {
			return -order
		}
		return order
	}
	return 0
}

// appendSortKey appends bytes that sort as compareKeys does.
func appendSortKey(dst []byte, keys []sortKey, row []types.Value) []byte {
	const nullFirst, nullLast = 0x00, 0xff // no other key starts with these, whether or not it is inverted
	for i, key := range keys {
		switch {
		case row[i].IsNull() && key.nullsFirst:
			dst = append(dst, nullFirst)
		case row[i].IsNull():
			dst = append(dst, nullLast)
		default:
			start := len(dst)
			dst = key.order.AppendKey(dst, row[i])
			if key.descending {
				types.InvertKey(dst[start:])
			}
		}
	}
	return dst
}

// sortRows sorts stably, and can be cancelled.
func sortRows(f *frame, keys []sortKey, rows []sortedRow) (err error) {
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
	input := c.operator(n.Input, needed.Union(reads(exprs...)))
	keys := c.exprs(exprs)
	by := sortKeys(n.Keys)
	columns := layoutOf(n.Input, needed)
	return func(f *frame, first int64, emit func() error) error {
		// A collation's key takes longer to make than one comparison, which stops early, but far less than the many of a full sort.
		precomputes := first > minSortBatch && slices.ContainsFunc(by, func(key sortKey) bool { return key.order != types.NaturalOrder })
		s := sorter{frame: f, keys: by, first: first, dropped: len(keys), memory: f.Memory.Account()}
		defer s.close()
		if precomputes {
			s.keys = inNaturalOrder(by)
		}
		row := make([]types.Value, len(keys), len(keys)+len(columns))
		err := input(f, func() error {
			if err := keys.into(f, row); err != nil {
				return err
			}
			for i := 0; precomputes && i < len(by); i++ {
				row[i] = by[i].order.SortKey(row[i])
			}
			if s.beaten(row) {
				return nil
			}
			return s.add(columns.save(f, row))
		})
		if err != nil {
			return err
		}
		return s.each(func(sorted []types.Value) error { return f.yield(columns, sorted, emit) })
	}
}

// sorter sorts rows stably. If only the first few are wanted, it never holds much more than twice that many.
// Once it is refused memory, all of its rows go to an external sort.
type sorter struct {
	frame *frame
	keys  []sortKey
	first int64
	// dropped is how many values at the start of each row are not yielded.
	dropped int

	memory   memory.Account
	rows     []sortedRow
	arrivals int
	// last is a row known to have first-1 others before it, or nil.
	last []types.Value

	external *spill.Sorter // nil until it spills
	key      []byte
}

// beaten reports whether a row is known not to be among the first.
func (s *sorter) beaten(row []types.Value) bool {
	return s.last != nil && compareKeys(s.keys, row, s.last) >= 0
}

// add copies a row.
func (s *sorter) add(row []types.Value) error {
	if s.external != nil {
		return s.addExternal(row)
	}
	s.rows = append(s.rows, sortedRow{slices.Clone(row), s.arrivals})
	s.arrivals++
	fits := s.memory.TryGrow(rowSize(row))
	if int64(len(s.rows))/2 >= s.first && (len(s.rows) >= minSortBatch || !fits) {
		return s.dropLosers()
	}
	if !fits {
		return s.spill()
	}
	return nil
}

func (s *sorter) dropLosers() error {
	if err := sortRows(s.frame, s.keys, s.rows); err != nil {
		return err
	}
	s.rows = slices.Delete(s.rows, int(s.first), len(s.rows))
	s.last = s.rows[s.first-1].values
	s.memory.Shrink(s.memory.Used())
	for _, kept := range s.rows {
		s.memory.Record(rowSize(kept.values))
	}
	return nil
}

// spill moves the rows to an external sort. Those that tie are still in their order of arrival.
func (s *sorter) spill() error {
	s.external = spill.NewSorter(s.frame.space())
	for i, row := range s.rows {
		if err := s.addExternal(row.values); err != nil {
			return err
		}
		s.rows[i] = sortedRow{}
		s.memory.Shrink(min(rowSize(row.values), s.memory.Used()))
	}
	s.rows = nil
	s.memory.Release()
	return nil
}

func (s *sorter) addExternal(row []types.Value) error {
	s.key = appendSortKey(s.key[:0], s.keys, row)
	return s.external.Add(s.key, row[s.dropped:])
}

// each yields the rows in order, each for the length of the call.
func (s *sorter) each(emit func([]types.Value) error) error {
	if s.external != nil {
		return s.external.Each(emit)
	}
	if err := sortRows(s.frame, s.keys, s.rows); err != nil {
		return err
	}
	for _, row := range s.rows {
		if err := emit(row.values[s.dropped:]); err != nil {
			return err
		}
	}
	return nil
}

func (s *sorter) close() {
	s.memory.Release()
	s.external.Close()
}
