package live

import (
	"math"
	"slices"
	"sort"
)

// This file is change.go for a query with Positions, whose result is a list and not a bag.

// indexedRows is rows with their indexes in a list, which ascend.
type indexedRows struct {
	rows []Row
	at   []int
}

func (p *indexedRows) add(row Row, at int) {
	p.rows = append(p.rows, row)
	p.at = append(p.at, at)
}

func listChange(added, removed indexedRows) change {
	return change{added: added.rows, addedAt: added.at, removed: removed.rows, removedAt: removed.at}
}

// compareLists returns a change from before to after. If no row occurs twice, it is the smallest.
func compareLists(before, after []Row) change {
	var added, removed indexedRows
	align(before, after,
		func(i int) { removed.add(before[i], i) },
		func(i int) { added.add(after[i], i) })
	return listChange(added, removed)
}

// align keeps rows that both lists have in the same order, and reports the indexes of the others, ascending.
func align(before, after []Row, remove, add func(index int)) {
	start := 0
	for start < len(before) && start < len(after) && before[start] == after[start] {
		start++
	}
	before = before[start:]
	after = after[start:]
	for len(before) > 0 && len(after) > 0 && before[len(before)-1] == after[len(after)-1] {
		before = before[:len(before)-1]
		after = after[:len(after)-1]
	}
	end := match{len(before), len(after)}
	var next match
	for _, kept := range append(longestAscending(matches(before, after)), end) {
		for i := next.before; i < kept.before; i++ {
			remove(start + i)
		}
		for i := next.after; i < kept.after; i++ {
			add(start + i)
		}
		next = match{kept.before + 1, kept.after + 1}
	}
}

// match is the indexes of one row in two lists.
type match struct{ before, after int }

// matches pairs the nth copy of a row in one list with its nth in the other, in the order of after.
func matches(before, after []Row) (found []match) {
	if len(before) == 0 || len(after) == 0 {
		return nil
	}
	unmatched := make(map[Row][]int, len(before))
	for i, row := range before {
		unmatched[row] = append(unmatched[row], i)
	}
	for i, row := range after {
		if generation := unmatched[row]; len(generation) > 0 {
			found = append(found, match{generation[0], i})
			unmatched[row] = generation[1:]
		}
	}
	return found
}

// longestAscending returns the most matches whose indexes in before ascend too, by patience sorting.
func longestAscending(all []match) []match {
	var ends []int // ends[n] is the match that ends the best sequence of n+1
	previous := make([]int, len(all))
	for i, m := range all {
		n := sort.Search(len(ends), func(n int) bool { return all[ends[n]].before > m.before })
		if n > 0 {
			previous[i] = ends[n-1]
		}
		if n == len(ends) {
			ends = append(ends, i)
		}
		ends[n] = i
	}
	if len(ends) == 0 {
		return nil
	}
	longest := make([]match, len(ends))
	last := ends[len(ends)-1]
	for n := range slices.Backward(longest) {
		longest[n] = all[last]
		last = previous[last]
	}
	return longest
}

// reduced leaves out the rows that a change of a list removes only to put them back where they were.
// It compares the rows that lie between the same two untouched ones.
func (c change) reduced() change {
	var added, removed indexedRows
	for r, a := 0, 0; r < len(c.removed) || a < len(c.added); {
		untouched := min(untouchedBefore(c.removedAt, r), untouchedBefore(c.addedAt, a))
		firstRemoved, firstAdded := r, a
		for untouchedBefore(c.removedAt, r) == untouched {
			r++
		}
		for untouchedBefore(c.addedAt, a) == untouched {
			a++
		}
		align(c.removed[firstRemoved:r], c.added[firstAdded:a],
			func(i int) { removed.add(c.removed[firstRemoved+i], c.removedAt[firstRemoved+i]) },
			func(i int) { added.add(c.added[firstAdded+i], c.addedAt[firstAdded+i]) })
	}
	return listChange(added, removed)
}

// untouchedBefore counts the rows before at[i] that are not in at. Past the end, it is more than any count.
func untouchedBefore(at []int, i int) int {
	if i == len(at) {
		return math.MaxInt
	}
	return at[i] - i
}

// then returns the one change of a list that does c and then next.
func (c change) then(next change) change {
	removed := carry(indexedRows{next.removed, next.removedAt}, c.addedAt, indexedRows{c.removed, c.removedAt})
	added := carry(indexedRows{c.added, c.addedAt}, next.removedAt, indexedRows{next.added, next.addedAt})
	return listChange(added, removed).reduced()
}

// carry maps rows of one list to their indexes in the next list, from which the indexes in gone are removed
// and to which the rows in come are inserted. It returns the rows that survive, merged with the inserted ones.
func carry(rows indexedRows, gone []int, come indexedRows) (carried indexedRows) {
	g, c := 0, 0
	for i, at := range rows.at {
		for g < len(gone) && gone[g] < at {
			g++
		}
		if g < len(gone) && gone[g] == at {
			continue
		}
		for ; untouchedBefore(come.at, c) <= at-g; c++ {
			carried.add(come.rows[c], come.at[c])
		}
		carried.add(rows.rows[i], at-g+c)
	}
	for ; c < len(come.at); c++ {
		carried.add(come.rows[c], come.at[c])
	}
	return carried
}

// listSum is successive changes of a list. Each is over twice the length of the next, so a row
// is combined only a logarithmic number of times, however long a reader stays away.
type listSum struct{ changes []change }

func (s *listSum) add(c change) (growth int) {
	for len(s.changes) > 0 {
		last := s.changes[len(s.changes)-1]
		if last.length() > 2*c.length() {
			break
		}
		s.changes = slices.Delete(s.changes, len(s.changes)-1, len(s.changes))
		growth -= last.size()
		c = last.then(c)
	}
	if !c.empty() {
		s.changes = append(s.changes, c)
	}
	return growth + c.size()
}

func (s *listSum) change() (total change) {
	for _, c := range slices.Backward(s.changes) {
		total = c.then(total)
	}
	return total
}

func (s *listSum) empty() bool { return s.change().empty() }
