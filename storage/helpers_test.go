package storage

import (
	"log/slog"
	"testing"

	"github.com/cockroachdb/pebble/vfs"
	"github.com/jonboulle/clockwork"

	"github.com/eddydb/eddy/sql/memory"
	"github.com/eddydb/eddy/sql/schema"
)

const tableA, tableB = schema.FirstUserID + 1000, schema.FirstUserID + 2000

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func testOptions(disk vfs.FS, dir string) Options {
	return Options{
		Dir: dir, FS: disk, Clock: clockwork.NewFakeClock(), Logger: slog.New(slog.DiscardHandler),
		CacheSize: 8 * cacheBytesPerHotKey, TransactionMemory: 1 << 20,
	}
}

// testStore is a Store on a disk that can lose what was not synced.
type testStore struct {
	*Store
	t       *testing.T
	disk    *vfs.MemFS
	dir     string
	cluster Cluster      // may be nil
	budget  *memory.Pool // may be nil
}

func newStore(t *testing.T) *testStore { return newStoreIn(t, "/data") }

func newStoreIn(t *testing.T, dir string) *testStore {
	s := &testStore{t: t, disk: vfs.NewStrictMem(), dir: dir}
	s.open()
	t.Cleanup(func() {
		if s.Store != nil {
			check(t, s.Close()) // also fails if a snapshot has leaked
		}
	})
	return s
}

func (s *testStore) open() {
	var err error
	options := testOptions(s.disk, s.dir)
	options.Cluster = s.cluster
	options.Memory = s.budget
	s.Store, err = Open(options)
	check(s.t, err)
}

func (s *testStore) restart() {
	check(s.t, s.Close())
	s.open()
}

func (s *testStore) crash() {
	s.disk.SetIgnoreSyncs(true)
	check(s.t, s.Close())
	s.disk.ResetToSyncedState()
	s.disk.SetIgnoreSyncs(false)
	s.open()
}

func newTable(id schema.ID, name string) *schema.Table {
	return &schema.Table{
		Header:  schema.Header{ID: id, Name: schema.Name{Database: schema.DefaultDatabase, Schema: schema.Public, Name: name}},
		Indexes: []schema.Index{{ID: id + 1}},
	}
}

func rowKey(table schema.ID, key string) []byte {
	return append(AppendPrefix(nil, schema.DefaultDatabase, table+1), key...)
}

// write sets a row, or deletes it if value is nil.
func write(tx *Tx, table schema.ID, key string, value []byte) error {
	old, err := tx.Current(rowKey(table, key))
	if err != nil {
		return err
	}
	return tx.Write(Write{Key: rowKey(table, key), Old: old, Value: value, Table: table})
}

func (s *testStore) put(table schema.ID, key, value string) {
	s.t.Helper()
	check(s.t, s.Update(func(tx *Tx) error { return write(tx, table, key, []byte(value)) }))
}

// read returns a row's value, and closes view.
func read(t testing.TB, view *View, table schema.ID, key string) string {
	defer view.Close()
	value, err := view.Get(rowKey(table, key))
	if err != nil {
		t.Error(err)
	}
	return string(value)
}
