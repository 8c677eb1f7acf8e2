package durability

import (
	"bytes"
	"log/slog"
	"testing"

	"github.com/cockroachdb/pebble/vfs"
	"github.com/jonboulle/clockwork"

	"github.com/eddydb/eddy/server"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/storage"
	"github.com/eddydb/eddy/tests/harness"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// emptyIndex deletes the entries of the second index of the table t, behind the server's back.
func emptyIndex(t *testing.T, files vfs.FS) {
	store, err := storage.Open(storage.Options{
		Dir: "data", FS: files, Clock: clockwork.NewRealClock(), Logger: slog.New(slog.DiscardHandler),
		CacheSize: server.MinMemory, TransactionMemory: server.MinMemory,
	})
	must(t, err)
	table := store.Catalog().Lookup(schema.Name{Database: schema.DefaultDatabase, Schema: schema.Public, Name: "t"}).(*schema.Table)
	must(t, store.Update(func(tx *storage.Tx) error {
		view := tx.View()
		defer view.Close()
		return view.Scan(storage.IDSpan(table.Database, table.Indexes[1].ID), false, func(key, value []byte) error {
			return tx.Write(storage.Write{Key: bytes.Clone(key), Old: bytes.Clone(value)})
		})
	}))
	must(t, store.Close())
}

func TestReindexRepairsAnIndex(t *testing.T) {
	m := newMachine(t)
	eddy := harness.StartEddy(t, harness.WithFS(m.files))
	const query = "SELECT id FROM t WHERE name = 'n7'"
	eddy.Connect(t).MustExec(`CREATE TABLE t (id int PRIMARY KEY, name text UNIQUE);
		INSERT INTO t SELECT n, 'n' || n FROM generate_series(1, 100) n;
		ENABLE CDC ON t;
		SUBSCRIBE (name = 'seven') ` + query)
	for _, target := range []string{"INDEX t_name_key", "TABLE CONCURRENTLY t", "SCHEMA public", "DATABASE postgres"} {
		eddy.Stop()
		emptyIndex(t, m.files)
		if _, err := server.Check(m.config(m.files), func(_, _ int64) {}); err == nil {
			t.Fatal("the check passes")
		}
		eddy.Restart()
		conn := eddy.Connect(t)
		conn.ExpectRows(query)
		conn.MustExec("FETCH SUBSCRIPTION 1")
		conn.MustExec("REINDEX " + target)
		conn.ExpectRows(query, "7")
		if diff := conn.Rows("FETCH SUBSCRIPTION 1 WAIT '1 minute'"); len(diff) != 1 || diff[0][3] != "[[7]]" {
			t.Errorf("REINDEX %s: the live query got %q", target, diff)
		}
		conn.ExpectRows("SELECT count(*) FROM eddy.changes", "100") // the inserts alone
	}
}

func TestPowerLossDuringAnUpgrade(t *testing.T) {
	for at, reached := int64(1), true; reached && !t.Failed(); at += *stride {
		m := newMachine(t)
		_, err := vfs.Clone(vfs.Default, m.files, "../formats/testdata/1-expressions/data", "data", vfs.CloneSync)
		must(t, err)
		root, err := m.files.OpenDir("/")
		must(t, err)
		must(t, root.Sync())
		must(t, root.Close())
		d := &disk{MemFS: m.files}
		d.fault = func(operation int64) error {
			if operation >= at {
				d.cutPower()
			}
			return nil
		}
		running, err := server.Start(m.config(d))
		must(t, err)
		reached = d.cut.Load()
		d.cutPower()
		must(t, running.Close())
		m.files.ResetToSyncedState()
		m.files.SetIgnoreSyncs(false)

		eddy := harness.StartEddy(t, func(config *server.Config) { *config = m.config(m.files) })
		eddy.Connect(t).ExpectRows("SELECT (SELECT id FROM city WHERE folded = 'évry'), (SELECT count(*) FROM eddy.changes)", "1|2")
		eddy.Stop()
	}
}
