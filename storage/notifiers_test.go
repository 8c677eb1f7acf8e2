package storage

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"sync"
	"testing"

	"github.com/eddydb/eddy/sql/schema"
)

type listener struct{ notify func(*Commit) }

func (l *listener) Notify(commit *Commit) { l.notify(commit) }

func TestListenersHearEachCommitOnceInOrder(t *testing.T) {
	const writers, each = 4, 100
	s := newStore(t)
	heard, last, done := 0, s.Seq(), make(chan struct{})
	l := &listener{func(commit *Commit) {
		// Each commit adds a key of its own, and so its snapshot has one more.
		keys := 0
		view := commit.View(nil)
		defer view.Close()
		err := view.Scan(PrefixSpan(rowKey(tableA, "")), false, func(_, _ []byte) error { keys++; return nil })
		heard++
		if err != nil || keys != heard || commit.Seq != last+1 {
			t.Errorf("notice %d: commit %d after %d, with %d keys, error %v", heard, commit.Seq, last, keys, err)
		}
		last = commit.Seq
		if heard == writers*each {
			close(done)
		}
	}}
	s.Notifiers.Watch(tableA, l)
	s.Notifiers.Watch(tableB, l)
	var group sync.WaitGroup
	for writer := range writers {
		group.Go(func() {
			for n := range each {
				key := strconv.Itoa(writer*each + n)
				if err := s.Update(func(tx *Tx) error {
					return errors.Join(write(tx, tableA, key, []byte{1}), write(tx, tableB, key, []byte{1}))
				}); err != nil {
					t.Error(err)
				}
			}
		})
	}
	group.Wait()
	<-done
}

func TestListenersHearOnlyWhatTheyWatch(t *testing.T) {
	s := newStore(t)
	s.put(tableA, "k", "first")
	var heard []string
	l := &listener{func(commit *Commit) {
		var changes []string
		for _, w := range commit.Within(PrefixSpan(rowKey(tableA, ""))) {
			changes = append(changes, fmt.Sprintf("%s>%s", w.Old, w.Value))
		}
		heard = append(heard, fmt.Sprint(changes))
	}}
	expect := func(after string, want ...string) {
		t.Helper()
		s.Notifiers.CatchUp(func(at *Snapshot) {
			if at.Seq != s.Seq() || !slices.Equal(heard, want) {
				t.Errorf("%s: at commit %d of %d, heard %q, want %q", after, at.Seq, s.Seq(), heard, want)
			}
			heard = nil
		})
	}
	s.Notifiers.CatchUp(func(*Snapshot) { s.Notifiers.Watch(tableA, l) })
	s.put(tableB, "k", "v")
	expect("another table")

	tx := s.Begin(ReadCommitted)
	check(t, write(tx, tableA, "k", []byte("undone")))
	tx.Rollback()
	expect("a rollback")

	check(t, s.Update(func(tx *Tx) error {
		return errors.Join(write(tx, tableA, "k", []byte("second")), write(tx, tableA, "k", []byte("third")),
			write(tx, tableA, "brief", []byte("v")), write(tx, tableA, "brief", nil))
	}))
	expect("several writes", "[first>third]")

	check(t, s.Touch(t.Context(), tableA))
	expect("a touch", "[]")

	s.Notifiers.Unwatch(tableA, l)
	s.Notifiers.Watch(schema.CatalogID, l)
	s.put(tableA, "k", "v")
	check(t, s.Update(func(tx *Tx) error { return tx.Define(t.Context(), newTable(tableB, "b")) }))
	expect("a write and a definition", "[]")
}

func TestWatchRemembersTheLastChangeAcrossACrash(t *testing.T) {
	s, table := newStore(t), newTable(tableA, "a")
	watch := &schema.Watch{Header: schema.Header{ID: tableA + 10}, Tables: []schema.TableRef{table.Header}}
	check(t, s.Update(func(tx *Tx) error { return errors.Join(tx.Define(t.Context(), table), tx.Define(t.Context(), watch)) }))
	s.put(tableA, "k", "v")
	want := s.Seq()
	s.put(tableB, "k", "v")
	check(t, s.Update(func(tx *Tx) error {
		tx.Unwatched = watch.ID
		return write(tx, tableA, "k", nil)
	}))
	s.crash()
	view := s.LatestView()
	defer view.Close()
	if got, err := LastSeen(view, watch); got != want || err != nil {
		t.Errorf("got commit %d, error %v; want %d", got, err, want)
	}
}
