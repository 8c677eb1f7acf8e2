package channels

import (
	"log/slog"
	"slices"
	"testing"

	"github.com/cockroachdb/pebble/vfs"
	"github.com/jonboulle/clockwork"

	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/storage"
)

func TestChannelsBelongToADatabaseAndEndWithTheirListeners(t *testing.T) {
	logger := slog.New(slog.DiscardHandler)
	store, err := storage.Open(storage.Options{Dir: "data", FS: vfs.NewMem(), Clock: clockwork.NewRealClock(), Logger: logger})
	if err != nil {
		t.Fatal(err)
	}
	defer store.Close()
	hub := Start(store, nil)
	here, elsewhere := hub.Open(schema.DefaultDatabase, 1), hub.Open(schema.FirstUserID, 2)
	for _, m := range []storage.Message{
		{Kind: storage.Listen, Database: schema.DefaultDatabase, Sender: 1, Channel: "a"},
		{Kind: storage.Listen, Database: schema.FirstUserID, Sender: 2, Channel: "a"},
		{Kind: storage.Notify, Database: schema.DefaultDatabase, Sender: 3, Channel: "a"},
	} {
		if err := store.Update(func(tx *storage.Tx) error { return tx.Send(m) }); err != nil {
			t.Fatal(err)
		}
	}
	hub.CatchUp()
	same, other := len(slices.Collect(here.Take())), len(slices.Collect(elsewhere.Take()))
	if same != 1 || other != 0 {
		t.Errorf("the sender's database heard %d and another %d, want 1 and 0", same, other)
	}
	here.Close()
	elsewhere.Close()
	if len(hub.mailboxes)+len(hub.listeners) > 0 {
		t.Errorf("left behind: %v, %v", hub.mailboxes, hub.listeners)
	}
}
