package storage

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"testing"
)

// Reads that hotKeys or maxKeyCache answer must not differ from those that Pebble would.
func TestShortcutsAgreeWithAMap(t *testing.T) {
	s, random, committed := newStore(t), rand.New(rand.NewPCG(1, 0)), rows{}
	views := map[*View]rows{}
	closeViews := func() {
		for view := range views {
			view.Close()
		}
		clear(views)
	}
	defer closeViews()
	for range 3000 {
		key := modelKeys[random.IntN(len(modelKeys))]
		value := [][]byte{nil, {}, fmt.Append(nil, random.Int()), bytes.Repeat([]byte{1}, maxHotEntry)}[random.IntN(4)]
		switch action := random.IntN(100); {
		case action == 0:
			closeViews()
			s.restart()
		case action < 5:
			check(t, s.Update(func(tx *Tx) error {
				tx.dropped = append(tx.dropped, PrefixSpan(rowKey(tableA, "")))
				return write(tx, tableB, "", []byte("stands for the definition"))
			}))
			committed = rows{}
		case action < 15:
			views[s.LatestView()] = committed
		default:
			check(t, s.Update(func(tx *Tx) error {
				if free, err := tx.IsFree(rowKey(tableA, key)); err != nil || free != (committed[key] == nil) {
					t.Fatalf("IsFree(%q) = %v, %v, with %q there", key, free, err, committed[key])
				}
				return write(tx, tableA, key, value)
			}))
			committed = committed.with(rows{key: value})
		}
		for view, want := range views {
			for range 3 {
				got, err := view.Get(rowKey(tableA, key))
				if err != nil || !bytes.Equal(got, want[key]) || (got == nil) != (want[key] == nil) {
					t.Fatalf("Get(%q) at commit %d = %q, %v; want %q", key, view.Seq(), got, err, want[key])
				}
			}
		}
	}
}
