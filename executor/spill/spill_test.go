package spill

import (
	"bytes"
	"log/slog"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/cockroachdb/pebble/vfs"
	"github.com/jonboulle/clockwork"

	"github.com/eddydb/eddy/sql/memory"
	"github.com/eddydb/eddy/sql/types"
	"github.com/eddydb/eddy/storage"
)

// onEachBudget runs a test with so little memory that a merge takes several passes, with some, and with enough.
func onEachBudget(t *testing.T, test func(Space, *rand.Rand)) {
	disk := vfs.NewMem()
	store, err := storage.Open(storage.Options{
		Dir: "data", FS: disk, Clock: clockwork.NewFakeClock(), Logger: slog.New(slog.DiscardHandler), CacheSize: 1 << 20,
	})
	if err != nil {
		t.Fatal(err)
	}
	defer func() { must(t, store.Close()) }()
	for _, room := range []int{0, 100 << 10, 64 << 20} {
		budget := memory.NewBudget(int64(1<<20 + 2*room))
		taken := int(budget.Limit())/4*3 - room
		budget.Record(taken)
		test(Space{Memory: budget, Disk: store, Cancel: t.Context()}, rand.New(rand.NewPCG(1, uint64(room))))
		files, _ := disk.List("data/scratch")
		if left := budget.Used() - int64(taken); left != 0 || len(files) > 0 {
			t.Errorf("with %d bytes of room, %d bytes and %d files are left", room, left, len(files))
		}
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// randomKey is of any length around that of a keyPrefix, and often ends in zeros, as the prefix's padding does.
func randomKey(random *rand.Rand) []byte {
	key := make([]byte, random.IntN(24))
	for i := max(0, len(key)-8); i < len(key); i++ {
		key[i] = byte(random.IntN(2))
	}
	return key
}

// rowOf is now and then larger than any buffer or page.
func rowOf(n int) []types.Value {
	length := n % 20
	if n%1000 == 999 {
		length = 100_000
	}
	return []types.Value{types.NewInt(int64(n)), types.NewString(strings.Repeat("x", length))}
}

func expectRow(t *testing.T, got []types.Value, n int) {
	t.Helper()
	if !bytes.Equal(types.AppendStoredRow(nil, got), types.AppendStoredRow(nil, rowOf(n))) {
		t.Fatalf("got row %d, want row %d", got[0].Int(), n)
	}
}

func TestSorterIsAStableSort(t *testing.T) {
	onEachBudget(t, func(space Space, random *rand.Rand) {
		sorter := NewSorter(space)
		defer sorter.Close()
		keys := make([][]byte, 10_000)
		order := make([]int, len(keys))
		for n := range keys {
			keys[n] = randomKey(random)
			order[n] = n
			must(t, sorter.Add(keys[n], rowOf(n)))
		}
		slices.SortStableFunc(order, func(a, b int) int { return bytes.Compare(keys[a], keys[b]) })
		must(t, sorter.Sort())
		for _, n := range order {
			if !sorter.HasKey(keys[n]) {
				t.Fatalf("row %d is not next", n)
			}
			expectRow(t, sorter.Row(), n)
			must(t, sorter.Next())
		}
		if sorter.Valid() {
			t.Error("there are too many rows")
		}
	})
}

func TestRowsCanBeReadWhileTheyGrow(t *testing.T) {
	onEachBudget(t, func(space Space, random *rand.Rand) {
		rows := NewRows(space)
		defer rows.Close()
		for range 2 {
			for n := range 3000 {
				must(t, rows.Append(rowOf(n)))
				position := random.IntN(rows.Len())
				expectRow(t, rows.At(position), position)
			}
			rows.Reset()
		}
	})
}

func TestMapAgreesWithGos(t *testing.T) {
	onEachBudget(t, func(space Space, random *rand.Rand) {
		m := NewMap(space)
		defer m.Close()
		want := map[string]int{}
		for n := range 10_000 {
			key := randomKey(random)
			got, err := m.Get(key)
			if err != nil || got != want[string(key)] {
				t.Fatalf("%x has %d, want %d; error %v", key, got, want[string(key)], err)
			}
			want[string(key)] = n % 5
			must(t, m.Put(key, n%5))
		}
	})
}
