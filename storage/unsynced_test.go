package storage

import (
	"context"
	"fmt"
	"math"
	"strconv"
	"strings"
	"testing"

	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/storage/watermark"
)

// lastSynced returns the number of the last commit that has been synced.
func (s *testStore) lastSynced() int64 {
	mark, err := watermark.Read(s.disk, s.folder.path(watermarkFile))
	check(s.t, err)
	return int64(mark.Position)
}

// useTemporaryTable makes a table, draws from its counter, writes a row and drops it, each in a commit of its own.
func (s *testStore) useTemporaryTable() {
	id, err := s.NewID()
	check(s.t, err)
	_, err = s.NewID() // which is that of its index
	check(s.t, err)
	table := newTable(id, "scratch")
	table.Schema = schema.TemporarySchema(int64(id))
	check(s.t, s.Update(func(tx *Tx) error { return tx.Define(context.Background(), table) }))
	_, _, err = s.CounterOf(table.Header, id).Next(math.MaxInt64)
	check(s.t, err)
	s.put(id, "k", "v")
	check(s.t, s.Update(func(tx *Tx) error { return tx.Drop(context.Background(), id) }))
}

func TestOnlyTheFirstTemporaryCommitIsSynced(t *testing.T) {
	s := newStore(t)
	s.useTemporaryTable()
	synced := s.lastSynced()
	for range 2 * firstBlock {
		s.useTemporaryTable()
	}
	if got := s.lastSynced(); got != synced {
		t.Errorf("commit %d was synced, after %d", got, synced)
	}
	last := s.Seq()
	s.restart()
	if skipped := s.Seq() - last; skipped > 2 { // Close and Open each make a commit
		t.Errorf("a restart without a crash took %d numbers", skipped)
	}
}

func TestCommitWithAnythingPermanentIsSynced(t *testing.T) {
	ctx := context.Background()
	s := newStore(t)
	temporary := newTable(tableB, "scratch")
	temporary.Schema = schema.TemporarySchema(1)
	check(t, s.Update(func(tx *Tx) error { return tx.Define(ctx, temporary) }))
	for i, change := range []func(*Tx) error{
		func(tx *Tx) error { return tx.Define(ctx, newTable(tableA, "kept")) },
		func(tx *Tx) error { return write(tx, tableA, "k", []byte("v")) },
		func(tx *Tx) error { return tx.Drop(ctx, tableA) },
	} {
		check(t, s.Update(func(tx *Tx) error {
			check(t, write(tx, tableB, "k", []byte{byte(i)}))
			return change(tx)
		}))
		if s.lastSynced() != s.Seq() {
			t.Errorf("change %d was not synced", i)
		}
	}
}

func TestPowerCutAfterTemporaryCommitsReusesNoNumber(t *testing.T) {
	s := newStore(t)
	for round := range 4 {
		value := string(rune('a' + round))
		s.useTemporaryTable()
		s.put(tableA, "k", value)
		for range round {
			s.useTemporaryTable()
		}
		seen := s.Seq()
		s.crash() // which fails if recovery takes the lost commits, or the skipped numbers, for damage
		if s.Seq() <= seen {
			t.Fatalf("round %d: restarted at commit %d after %d was published", round, s.Seq(), seen)
		}
		if round%2 == 1 {
			s.crash()
		}
		if got := read(t, s.LatestView(), tableA, "k"); got != value {
			t.Fatalf("round %d: got %q", round, got)
		}
	}
}

func TestDroppedTemporaryTableLeavesNoKeys(t *testing.T) {
	ctx := context.Background()
	s := newStore(t)
	for id, rows := range map[schema.ID]int{tableA: 3, tableB: maxListedDrop + 1} {
		table := newTable(id, "scratch")
		table.Schema = schema.TemporarySchema(1)
		check(t, s.Update(func(tx *Tx) error { return tx.Define(ctx, table) }))
		check(t, s.Update(func(tx *Tx) error {
			for i := range rows {
				check(t, write(tx, id, strconv.Itoa(i), []byte("v")))
			}
			return nil
		}))
		check(t, s.Update(func(tx *Tx) error { return tx.Drop(ctx, id) }))
		view := s.LatestView()
		check(t, view.Scan(RowSpan(table), false, func(key, _ []byte) error { return fmt.Errorf("%q is left of %d rows", key, rows) }))
		view.Close()
	}
}

// Pebble keeps a batch of over half a memtable apart, and flushes it by other code.
func TestLargeBatchAfterAnUnsyncedCommitIsFlushed(t *testing.T) {
	s := newStore(t)
	s.useTemporaryTable()
	value := strings.Repeat("x", minMemTable*3/4)
	s.put(tableA, "k", value)
	s.restart()
	if got := read(t, s.LatestView(), tableA, "k"); got != value {
		t.Errorf("got %d bytes", len(got))
	}
}
