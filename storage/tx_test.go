package storage

import (
	"bytes"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/eddydb/eddy/sql/sqlerr"
)

// rows models a table, or a transaction's writes, where nil is a deletion.
type rows map[string][]byte

func (r rows) with(writes rows) rows {
	merged := maps.Clone(r)
	maps.Copy(merged, writes)
	maps.DeleteFunc(merged, func(_ string, value []byte) bool { return value == nil })
	return merged
}

// Some keys are prefixes of others, or end in the extreme bytes.
var modelKeys = []string{"\x00", "\x00\x00", "a", "a\x00", "a\xff", "aa", "b", "c", "d", "e", "\xff", "\xff\xff"}

func checkView(t *testing.T, random *rand.Rand, view *View, want rows) {
	t.Helper()
	from, to := modelKeys[random.IntN(len(modelKeys))], modelKeys[random.IntN(len(modelKeys))]
	value, err := view.Get(rowKey(tableA, from))
	if err != nil || !bytes.Equal(value, want[from]) || (value == nil) != (want[from] == nil) {
		t.Fatalf("Get(%q) = %#v, %v; want %#v", from, value, err, want[from])
	}
	spans := []Span{{rowKey(tableA, from), rowKey(tableA, to)}, PrefixSpan(rowKey(tableA, from)), PrefixSpan(rowKey(tableA, ""))}
	for _, span := range spans {
		var got, expected []string
		for _, key := range slices.Sorted(maps.Keys(want)) {
			if span.Contains(rowKey(tableA, key)) {
				expected = append(expected, key+"="+string(want[key]))
			}
		}
		reverse := random.IntN(2) == 0
		if reverse {
			slices.Reverse(expected)
		}
		check(t, view.Scan(span, reverse, func(key, value []byte) error {
			got = append(got, string(key[PrefixLength:])+"="+string(value))
			return nil
		}))
		if !slices.Equal(got, expected) {
			t.Fatalf("Scan(%q, reverse %v) = %q, want %q", span, reverse, got, expected)
		}
	}
}

func TestTransactionsAgreeWithAMap(t *testing.T) {
	for seed, memory := range []int{1 << 20, 1 << 20, 1 << 20, 0, 3 * writeOverhead, 8 * writeOverhead} {
		t.Run(fmt.Sprint("seed ", seed, " spilling past ", memory), func(t *testing.T) {
			s, random, committed, table := newStore(t), rand.New(rand.NewPCG(uint64(seed), 0)), rows{}, newTable(tableA, "a")
			s.transactionMemory = memory
			check(t, s.Update(func(tx *Tx) error { return tx.Define(t.Context(), table) }))
			for range 40 {
				committed = runRandomTransaction(t, s, random, committed)
				if counted := s.RowCount(table); counted != int64(len(committed)) {
					t.Fatalf("%d rows are counted, want %d", counted, len(committed))
				}
			}
			if left, _ := s.disk.List(s.disk.PathJoin(s.dir, scratchDir)); len(left) > 0 {
				t.Errorf("scratch files are left: %q", left)
			}
			s.crash()
			view := s.LatestView()
			defer view.Close()
			checkView(t, random, view, committed)
		})
	}
}

// runRandomTransaction returns what is committed afterwards.
func runRandomTransaction(t *testing.T, s *testStore, random *rand.Rand, committed rows) rows {
	type saved struct {
		Savepoint
		own rows
	}
	tx, own, views := s.Begin(Isolation(random.IntN(2))), rows{}, map[*View]rows{}
	defer tx.Rollback()
	savepoints, first, locked := []saved{{tx.Savepoint(), rows{}}}, committed, map[string]bool{}
	tx.View().Close()
	var opened []*View
	for range 40 {
		key, value := modelKeys[random.IntN(len(modelKeys))], [][]byte{nil, nil, {}, fmt.Append(nil, random.Int()), {1}}[random.IntN(5)]
		unchanged := slices.Equal(first[key], committed[key]) && (first[key] == nil) == (committed[key] == nil)
		switch action := random.IntN(10); {
		case action < 5 && (tx.Isolation == ReadCommitted || unchanged):
			check(t, write(tx, tableA, key, value))
			own[key] = value
			locked[key] = true
		case action == 5:
			savepoints = append(savepoints, saved{tx.Savepoint(), maps.Clone(own)})
		case action == 6:
			i := random.IntN(len(savepoints))
			tx.RollbackTo(savepoints[i].Savepoint)
			own = maps.Clone(savepoints[i].own)
			savepoints = savepoints[:i+1]
		case action == 7 && !locked[key]:
			check(t, s.Update(func(other *Tx) error { return write(other, tableA, key, value) }))
			committed = committed.with(rows{key: value})
		default:
			view := tx.View()
			defer view.Close()
			opened = append(opened, view)
			views[view] = committed.with(own)
			if tx.Isolation == RepeatableRead {
				views[view] = first.with(own)
			}
		}
	}
	if random.IntN(4) > 0 {
		check(t, tx.Commit())
		committed = committed.with(own)
	}
	for _, view := range opened { // nothing since may have changed them
		checkView(t, random, view, views[view])
	}
	return committed
}

func TestRollingBackFreesWhatHasSpilledSince(t *testing.T) {
	s := newStore(t)
	s.transactionMemory = 0
	tx := s.Begin(ReadCommitted)
	defer tx.Rollback()
	check(t, write(tx, tableA, "kept", []byte("v")))
	saved := tx.Savepoint()
	for range 5 {
		check(t, write(tx, tableA, "undone", []byte("v")))
		tx.RollbackTo(saved)
	}
	if left, err := s.disk.List(s.disk.PathJoin(s.dir, scratchDir)); err != nil || len(left) != 1 {
		t.Errorf("scratch has %q, want one store; error %v", left, err)
	}
	check(t, tx.Commit())
	if got := read(t, s.LatestView(), tableA, "kept") + read(t, s.LatestView(), tableA, "undone"); got != "v" {
		t.Errorf("the rows have %q, want only the one that was kept", got)
	}
}

func TestSerializableChecksWhatItRead(t *testing.T) {
	for changed, conflicts := range map[string]bool{"a": true, "aa": false, "m": true, "mm": true, "n": false} {
		s := newStore(t)
		tx := s.Begin(Serializable)
		view := tx.View()
		check(t, view.Scan(PrefixSpan(rowKey(tableA, "m")), false, func(_, _ []byte) error { return nil }))
		read(t, view, tableA, "a")
		check(t, write(tx, tableB, "x", []byte("1")))
		s.put(tableA, changed, "1")
		s.put(tableB, "later", "1")
		err := tx.Commit()
		if sqlerr.Is(err, sqlerr.SerializationFailure) != conflicts || (read(t, s.LatestView(), tableB, "x") == "") != conflicts {
			t.Errorf("after a change to %q: error %v, want a conflict: %v", changed, err, conflicts)
		}
	}
}

func TestDefinitionsAreTransactional(t *testing.T) {
	s, table := newStore(t), newTable(tableA, "a")
	check(t, s.Update(func(tx *Tx) error { return tx.Define(t.Context(), table) }))
	s.put(tableA, "k", "v")

	tx := s.Begin(ReadCommitted)
	saved := tx.Savepoint()
	check(t, tx.Drop(t.Context(), tableA))
	if tx.Catalog().Object(tableA) != nil || s.Catalog().Object(tableA) == nil {
		t.Error("an uncommitted drop must be seen by its transaction alone")
	}
	tx.RollbackTo(saved)
	if err := tx.Define(t.Context(), newTable(tableB, "a")); !sqlerr.Is(err, sqlerr.DuplicateTable) {
		t.Errorf("taking the restored table's name: %v", err)
	}
	check(t, tx.Commit())
	s.crash()
	if s.Catalog().Lookup(table.Name) == nil || read(t, s.LatestView(), tableA, "k") != "v" {
		t.Error("the table or its row is gone")
	}

	tx = s.Begin(ReadCommitted)
	check(t, write(tx, tableA, "own", []byte("v")))
	check(t, tx.Drop(t.Context(), tableA))
	check(t, tx.Commit())
	s.crash()
	if s.Catalog().Object(tableA) != nil || read(t, s.LatestView(), tableA, "k")+read(t, s.LatestView(), tableA, "own") != "" {
		t.Error("the dropped table or its rows remain")
	}
}
