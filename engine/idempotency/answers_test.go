package idempotency

import (
	"fmt"
	"log/slog"
	"testing"
	"time"

	"github.com/cockroachdb/pebble/vfs"
	"github.com/jonboulle/clockwork"

	"github.com/eddydb/eddy/executor/table"
	"github.com/eddydb/eddy/storage"
)

func TestSweepsDeleteOnlyWhatHasExpired(t *testing.T) {
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	store, err := storage.Open(storage.Options{
		Dir: "data", FS: vfs.NewMem(), Clock: clockwork.NewRealClock(), Logger: slog.New(slog.DiscardHandler), Builtin: Builtin(),
	})
	must(err)
	defer func() { must(store.Close()) }()
	keep := func(name string, now time.Time) {
		must(store.Update(func(tx *storage.Tx) error {
			_, slot, err := Lock(t.Context(), tx, Key{Name: name}, nil, now)
			must(err)
			return slot.Keep(t.Context(), "null", now)
		}))
	}
	start := time.Now().Truncate(time.Second)
	for n := range sweepBatch + 10 {
		keep(fmt.Sprint(n), start)
	}
	keep("younger", start.Add(time.Second))
	now := start.Add(Retention)
	keep("0", now)

	var sweeper Sweeper
	must(sweeper.Sweep(t.Context(), store, now))
	must(sweeper.Sweep(t.Context(), store, now))
	view := store.LatestView()
	defer view.Close()
	for _, records := range []table.Records{answers, expiries} {
		rows := 0
		must(records.Scan(view, records.Key(), func(table.Row) error {
			rows++
			return nil
		}))
		if rows != 2 {
			t.Errorf("%s has %d rows, want those of the younger key and of the one that was used again", records.Name.Name, rows)
		}
	}
}
