package live

import (
	"maps"
	"slices"

	"github.com/eddydb/eddy/executor/incremental"
)

// Row is a row of a result.
type Row = incremental.Row

const rowOverhead = incremental.RowOverhead

// change takes one bag of rows to another. Its slices are shared and never modified.
type change struct{ added, removed []Row }

func (c change) empty() bool { return len(c.added) == 0 && len(c.removed) == 0 }

func (c change) size() int { return sizeOf(c.added) + sizeOf(c.removed) }

func sizeOf(rows []Row) (size int) {
	for _, row := range rows {
		size += len(row) + rowOverhead
	}
	return size
}

// compare returns the smallest change from before to after, each side in its result's order.
func compare(before, after []Row) (c change) {
	for len(before) > 0 && len(after) > 0 && before[0] == after[0] {
		before, after = before[1:], after[1:]
	}
	for len(before) > 0 && len(after) > 0 && before[len(before)-1] == after[len(after)-1] {
		before, after = before[:len(before)-1], after[:len(after)-1]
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

// netChange is the sum of changes, as the number of copies by which each row has grown.
type netChange map[Row]int

// add takes time in proportion to c, and returns by how much the sum's size grew.
func (n netChange) add(c change) (growth int) {
	count := func(rows []Row, weight int) {
		for _, row := range rows {
			if n[row]*weight < 0 {
				growth -= len(row) + rowOverhead
			} else {
				growth += len(row) + rowOverhead
			}
			if n[row] += weight; n[row] == 0 {
				delete(n, row)
			}
		}
	}
	count(c.removed, -1)
	count(c.added, +1)
	return growth
}

func (n netChange) change() (c change) {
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
