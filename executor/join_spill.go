package executor

import (
	"bytes"
	"slices"

	"github.com/eddydb/eddy/executor/spill"
	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/sql/memory"
	"github.com/eddydb/eddy/sql/types"
)

// mergeJoin carries on a hash join whose right side does not fit in memory. It sorts both sides by their keys on disk and
// merges them. Then it sorts the result into the order that the hash join would have given, on which the plan may rely.
type mergeJoin struct {
	*joiner
	// savedLeft is the columns of a left row, and result those of a row of the result.
	savedLeft, result layout
	// A row of lefts or rights ends with its position in its input.
	lefts, rights, results *spill.Sorter
	leftCount, rightCount  int64

	// group has the right rows whose key is groupKey. For a full join, matched has a flag for each.
	group    spill.Rows
	groupKey []byte
	matched  []bool
	memory   memory.Account // for matched

	// leftPosition and candidate identify the pair that is being tried.
	leftPosition int64
	candidate    int

	key []byte
	row []types.Value
}

// The first byte of a key in lefts or rights. A key with a NULL matches nothing, so each side has its own class for those.
const (
	rightNullKey byte = iota
	joinKey
	leftNullKey
	afterAllKeys
)

// The first byte of a key in results.
const (
	byLeftRow byte = iota
	unmatchedRightRow
)

func newMergeJoin(f *frame, j *joiner, rightCount int64) *mergeJoin {
	m := &mergeJoin{
		joiner:     j,
		savedLeft:  layoutOf(j.node.Left, j.needed),
		lefts:      spill.NewSorter(f.space()),
		rights:     spill.NewSorter(f.space()),
		results:    spill.NewSorter(f.space()),
		rightCount: rightCount,
		group:      spill.NewRows(f.space()),
		memory:     f.Memory.Account(),
	}
	m.result = m.savedLeft
	if !j.isSemiOrAnti() {
		m.result = slices.Concat(m.savedLeft, j.rightColumns)
	}
	return m
}

func (m *mergeJoin) close() {
	m.closeInputs()
	m.results.Close()
}

func (m *mergeJoin) closeInputs() {
	m.lefts.Close()
	m.rights.Close()
	m.group.Close()
	m.memory.Release()
}

// sortKey returns a row's key in lefts or rights.
func (m *mergeJoin) sortKey(key []byte, keyed bool, nullClass byte) []byte {
	if !keyed {
		m.key = append(m.key[:0], nullClass)
		return m.key
	}
	m.key = append(m.key[:0], joinKey)
	m.key = append(m.key, key...)
	return m.key
}

// addHeld takes a right row from the hash table.
func (m *mergeJoin) addHeld(f *frame, key []byte, held *heldRow) error {
	if err := f.step(); err != nil {
		return err
	}
	m.row = append(m.row[:0], held.values...)
	m.row = append(m.row, types.NewInt(int64(held.position)))
	return m.rights.Add(m.sortKey(key, held.keyed, rightNullKey), m.row)
}

// addRight takes the right row that is in the frame.
func (m *mergeJoin) addRight(f *frame, key []byte, keyed bool) error {
	m.row = append(m.rightColumns.save(f, m.row[:0]), types.NewInt(m.rightCount))
	m.rightCount++
	return m.rights.Add(m.sortKey(key, keyed, rightNullKey), m.row)
}

// streams reports whether left rows are joined as they come. Without keys, all right rows are one group, so there is nothing to merge.
func (m *mergeJoin) streams() bool { return len(m.leftKeys.values) == 0 && m.kind != plan.FullJoin }

// addLeft takes the left row that is in the frame. It either yields the row's candidates or returns errDeferred.
func (m *mergeJoin) addLeft(f *frame, key []byte, keyed bool, emit func() error) error {
	if m.leftCount == 0 {
		if err := m.rights.Sort(); err != nil {
			return err
		}
	}
	m.leftCount++
	sortKey := m.sortKey(key, keyed, leftNullKey)
	if m.streams() {
		return m.candidatesFor(f, sortKey, emit)
	}
	m.row = append(m.savedLeft.save(f, m.row[:0]), types.NewInt(m.leftCount))
	if err := m.lefts.Add(sortKey, m.row); err != nil {
		return err
	}
	return errDeferred
}

// finish joins the deferred rows, and emits the result.
func (m *mergeJoin) finish(f *frame, emit func() error) error {
	if m.leftCount == 0 {
		if err := m.rights.Sort(); err != nil {
			return err
		}
	}
	candidates := func(f *frame, try func() error) error { return m.candidatesFor(f, m.lefts.Key(), try) }
	keep := func() error { return m.keepResult(f) }
	matched := func() error {
		if m.kind == plan.FullJoin {
			m.matched[m.candidate] = true
		}
		return keep()
	}
	if err := m.probe(f, m.sortedLefts, candidates, matched, keep); err != nil {
		return err
	}
	if m.kind == plan.FullJoin {
		if err := m.seek([]byte{afterAllKeys}); err != nil {
			return err
		}
	}
	m.closeInputs()
	return f.yieldSorted(m.result, m.results, emit)
}

func (m *mergeJoin) sortedLefts(f *frame, emit func() error) error {
	return m.lefts.Each(func(row []types.Value) error {
		m.leftPosition = row[len(m.savedLeft)].Int()
		return f.yield(m.savedLeft, row, emit)
	})
}

// candidatesFor yields the right rows with a key, which is not less than the last one.
func (m *mergeJoin) candidatesFor(f *frame, key []byte, emit func() error) error {
	if !bytes.Equal(key, m.groupKey) {
		if err := m.seek(key); err != nil {
			return err
		}
	}
	for i := range m.group.Len() {
		m.candidate = i
		if err := f.yield(m.rightColumns, m.group.At(i), emit); err != nil {
			return err
		}
	}
	return nil
}

// seek leaves the group, passes the right rows with lesser keys, and reads the group that has this one.
func (m *mergeJoin) seek(key []byte) error {
	for i, matched := range m.matched {
		if matched {
			continue
		}
		if err := m.keepUnmatched(m.group.At(i)); err != nil {
			return err
		}
	}
	m.group.Reset()
	m.groupKey = append(m.groupKey[:0], key...)
	for m.rights.Valid() {
		order := bytes.Compare(m.rights.Key(), key)
		if order > 0 {
			break
		}
		if err := m.takeRight(order == 0); err != nil {
			return err
		}
	}
	if m.kind != plan.FullJoin {
		return nil
	}
	m.matched = append(m.matched[:0], make([]bool, m.group.Len())...)
	return m.memory.Grow(cap(m.matched) - m.memory.Used())
}

// takeRight consumes the current row of rights.
func (m *mergeJoin) takeRight(inGroup bool) (err error) {
	switch {
	case inGroup:
		err = m.group.Append(m.rights.Row())
	case m.kind == plan.FullJoin:
		err = m.keepUnmatched(m.rights.Row())
	}
	if err != nil {
		return err
	}
	return m.rights.Next()
}

// keepResult adds the row in the frame to the result.
func (m *mergeJoin) keepResult(f *frame) error {
	m.key = appendPosition(append(m.key[:0], byLeftRow), m.leftPosition)
	m.row = m.result.save(f, m.row[:0])
	return m.results.Add(m.key, m.row)
}

// keepUnmatched adds a right row to the result, padded with NULLs.
func (m *mergeJoin) keepUnmatched(right []types.Value) error {
	last := len(right) - 1
	m.key = appendPosition(append(m.key[:0], unmatchedRightRow), right[last].Int())
	m.row = append(m.row[:0], make([]types.Value, len(m.savedLeft))...)
	m.row = append(m.row, right[:last]...)
	return m.results.Add(m.key, m.row)
}
