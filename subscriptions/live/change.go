package live

import (
	"maps"
	"slices"

	"github.com/eddydb/eddy/executor/incremental"
)

// Row is a row of a result.
type Row = incremental.Row

const rowOverhead = incremental.RowOverhead

// positionSize is the memory of an index in a list.
const positionSize = 8

// change takes one result to another. Its slices are shared and never modified.
type change struct {
	added, removed []Row
	// For a query with Positions, these are the rows' indexes in the later result and in the earlier one.
	addedAt, removedAt []int
}

func (c change) length() int { return len(c.added) + len(c.removed) }

func (c change) empty() bool { return c.length() == 0 }

func (c change) size() int {
	return sizeOf(c.added) + sizeOf(c.removed) + (len(c.addedAt)+len(c.removedAt))*positionSize
}

// without returns what is left to do once the first rows have been applied, the removed before the added.
func (c change) without(rows int) change {
	removed := min(rows, len(c.removed))
	added := rows - removed
	rest := change{added: c.added[added:], removed: c.removed[removed:]}
	if c.addedAt != nil {
		rest.addedAt = c.addedAt[added:]
	}
	if c.removedAt != nil {
		for _, at := range c.removedAt[removed:] {
			rest.removedAt = append(rest.removedAt, at-removed)
		}
	}
	return rest
}

func sizeOf(rows []Row) (size int) {
	for _, row := range rows {
		size += len(row) + rowOverhead
	}
	return size
}

// compareBags returns the smallest change from before to after, each side in its result's order.
func compareBags(before, after []Row) (c change) {
	for len(before) > 0 && len(after) > 0 && before[0] == after[0] {
		before = before[1:]
		after = after[1:]
	}
	for len(before) > 0 && len(after) > 0 && before[len(before)-1] == after[len(after)-1] {
		before = before[:len(before)-1]
		after = after[:len(after)-1]
	}
	if len(before) == 0 || len(after) == 0 {
		return change{added: slices.Clone(after), removed: slices.Clone(before)}
	}
	if len(before) == 1 && len(after) == 1 {
		return change{added: []Row{after[0]}, removed: []Row{before[0]}}
	}
	unmatched := make(map[Row]int, len(before))
	for _, row := range before {
		unmatched[row]++
	}
	for _, row := range after {
		if unmatched[row] > 0 {
			unmatched[row]--
		} else {
			c.added = append(c.added, row)
		}
	}
	for _, row := range before {
		if unmatched[row] > 0 {
			unmatched[row]--
			c.removed = append(c.removed, row)
		}
	}
	return c
}

// changeSum is successive changes, merged into one.
type changeSum interface {
	// add takes time that follows the length of c, and returns by how much the sum's size grew.
	add(c change) (growth int)
	change() change
	empty() bool
}

// bagSum holds the number of copies by which each row has grown.
type bagSum map[Row]int

func (n bagSum) empty() bool { return len(n) == 0 }

func (n bagSum) add(c change) (growth int) {
	count := func(rows []Row, weight int) {
		for _, row := range rows {
			if n[row]*weight < 0 {
				growth -= len(row) + rowOverhead
			} else {
				growth += len(row) + rowOverhead
			}
			n[row] += weight
			if n[row] == 0 {
				delete(n, row)
			}
		}
	}
	count(c.removed, -1)
	count(c.added, +1)
	return growth
}

func (n bagSum) change() (c change) {
	for _, row := range slices.Sorted(maps.Keys(n)) {
		for range n[row] {
			c.added = append(c.added, row)
		}
		for range -n[row] {
			c.removed = append(c.removed, row)
		}
	}
	return c
}
