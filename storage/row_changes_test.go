package storage

import (
	"slices"
	"strconv"
	"testing"
)

func TestRowChangesGoBackToACopy(t *testing.T) {
	for _, kept := range []int{0, 1, changesPerChunk - 1, changesPerChunk, changesPerChunk + 1, 3 * changesPerChunk} {
		var list rowChanges
		var want []rowChange
		for i := range kept + changesPerChunk + 2 {
			if i == kept {
				saved := list
				for range 2 * changesPerChunk {
					list.add(rowChange{new: []byte("rolled back")})
				}
				list = saved
			}
			want = append(want, rowChange{new: []byte(strconv.Itoa(i))})
			list.add(want[i])
		}
		same := func(a, b rowChange) bool { return string(a.new) == string(b.new) }
		if got := slices.Collect(list.all); !slices.EqualFunc(got, want, same) {
			t.Errorf("after going back to %d, the list has %d changes, want these %d", kept, len(got), len(want))
		}
	}
}
