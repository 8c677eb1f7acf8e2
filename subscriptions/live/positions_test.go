package live

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
)

func applied(t *testing.T, rows []Row, c change) []Row {
	t.Helper()
	rows = slices.Clone(rows)
	if !slices.IsSorted(c.removedAt) || !slices.IsSorted(c.addedAt) {
		t.Fatalf("the positions of %+v do not ascend", c)
	}
	for i, at := range slices.Backward(c.removedAt) {
		if rows[at] != c.removed[i] {
			t.Fatalf("%+v does not fit %v", c, rows)
		}
		rows = slices.Delete(rows, at, at+1)
	}
	for i, at := range c.addedAt {
		rows = slices.Insert(rows, at, c.added[i])
	}
	return rows
}

func edited(random *rand.Rand, rows []Row, distinctValues int) []Row {
	rows = slices.Clone(rows)
	for range random.IntN(5) {
		row := Row(fmt.Sprint(random.IntN(distinctValues)))
		if len(rows) > 0 && random.IntN(3) > 0 {
			i := random.IntN(len(rows))
			row = rows[i]
			rows = slices.Delete(rows, i, i+1)
		}
		if random.IntN(4) > 0 {
			rows = slices.Insert(rows, random.IntN(len(rows)+1), row)
		}
	}
	return rows
}

func TestChangesOfAListAddUp(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 200 {
		distinctValues := []int{2, 5, 1000}[random.IntN(3)]
		first := edited(random, nil, distinctValues)
		rows, size := first, 0
		var merged listSum
		for range 30 {
			next := edited(random, rows, distinctValues)
			c := compareLists(rows, next)
			if got := applied(t, rows, c); !slices.Equal(got, next) {
				t.Fatalf("%+v takes %v to %v, want %v", c, rows, got, next)
			}
			part := random.IntN(c.length() + 1)
			removed := min(part, len(c.removed))
			headAdded := indexedRows{c.added[:part-removed], c.addedAt[:part-removed]}
			head := listChange(headAdded, indexedRows{c.removed[:removed], c.removedAt[:removed]})
			if got := applied(t, applied(t, rows, head), c.without(part)); !slices.Equal(got, next) {
				t.Fatalf("%+v, cut after %d rows, takes %v to %v", c, part, rows, got)
			}
			size += merged.add(c)
			if got := applied(t, first, merged.change()); !slices.Equal(got, next) {
				t.Fatalf("the merged change takes %v to %v, want %v", first, got, next)
			}
			rows = next
		}
		for _, c := range merged.changes {
			size -= c.size()
		}
		if size != 0 {
			t.Fatalf("the recorded size is off by %d", size)
		}
	}
}

func TestAMovedRowIsTheWholeChange(t *testing.T) {
	c := compareLists([]Row{"a", "b", "c", "d"}, []Row{"d", "a", "b", "c"})
	if got := fmt.Sprint(c.removed, c.removedAt, c.added, c.addedAt); got != "[d] [3] [d] [0]" {
		t.Errorf("got %s", got)
	}
}

func TestMergedChangesOfAListStayFewAndSmall(t *testing.T) {
	var growing, churning listSum
	size := 0
	for i := range 10_000 {
		row, next := Row(fmt.Sprint(i)), Row(fmt.Sprint(i+1))
		growing.add(listChange(indexedRows{[]Row{row}, []int{0}}, indexedRows{}))
		size += churning.add(listChange(indexedRows{[]Row{next}, []int{7}}, indexedRows{[]Row{row}, []int{7}}))
	}
	if len(growing.changes) > 14 || size > 200 {
		t.Errorf("inserts are held as %d changes, and updates of one row in %d bytes", len(growing.changes), size)
	}
}
