package storage

import (
	"errors"
	"fmt"
	"log/slog"
	"sync"

	"github.com/cockroachdb/pebble/vfs"
	"github.com/jonboulle/clockwork"

	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/storage/lock"
)

// Options says where a Store lives and what it starts with.
type Options struct {
	Dir    string
	FS     vfs.FS
	Clock  clockwork.Clock
	Logger *slog.Logger
	// CacheSize is the memory, in bytes, for what has been read from disk.
	CacheSize int64
	// Builtin objects are in every catalog, and their definitions are not stored.
	Builtin []schema.Object
}

// Store is one data folder.
type Store struct {
	Notifiers *Notifiers

	folder    *folder
	hot       *hotKeys
	clock     clockwork.Clock
	locks     lock.Manager
	ceilings  ceilings
	counters  counters
	sizes     sizes
	pipeline  pipeline
	logWriter logWriter

	mu       sync.Mutex
	latest   *Snapshot
	activity map[schema.ID]Activity
	history  history
}

// Activity holds the last commits since start-up that changed a table's rows,
// and that changed one of their primary keys.
type Activity struct{ Changed, Rekeyed int64 }

// Open opens a data folder, creating it if need be.
func Open(options Options) (*Store, error) {
	folder, err := openFolder(options)
	if err != nil {
		return nil, err
	}
	s := &Store{folder: folder, hot: newHotKeys(options.CacheSize), clock: options.Clock, activity: map[schema.ID]Activity{}}
	s.ceilings.byIndex = map[rowPrefix]ceiling{}
	s.logWriter.heads = map[schema.ID]*keyedHead{}
	if s.latest, err = s.recoverSnapshot(append(options.Builtin, schema.Changes)); err == nil {
		err = s.sizes.load(s.latest)
	}
	if err != nil {
		return nil, errors.Join(fmt.Errorf("data folder %q: %w", options.Dir, err), folder.close())
	}
	s.Notifiers = startNotifiers(s.latest)
	s.startPipeline()
	// Whatever is sent after a restart gets a higher number than anything before.
	if err := s.Touch(); err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}

func (s *Store) recoverSnapshot(builtin []schema.Object) (*Snapshot, error) {
	snapshot := &Snapshot{data: s.folder.db.NewSnapshot(), hot: s.hot}
	view := snapshot.View(nil)
	defer view.Close()
	meta, err := view.Get(metaKey)
	if err != nil {
		return nil, err
	}
	if meta != nil {
		snapshot.Seq, snapshot.Time = decodeMeta(meta)
	}
	if snapshot.Catalog, err = loadCatalog(view, builtin); err != nil {
		return nil, err
	}
	return snapshot.Retain(), nil
}

// Close must follow the end of every transaction and view.
func (s *Store) Close() error {
	err := s.saveCounters()
	s.pipeline.stop()
	s.Notifiers.stop()
	s.latest.Release()
	return errors.Join(err, s.folder.close())
}

// LatestView returns a view of the last published commit.
func (s *Store) LatestView() *View {
	snapshot := s.Latest()
	return &View{Catalog: snapshot.Catalog, snapshot: snapshot}
}

// Latest returns the last published commit, which the caller must release.
func (s *Store) Latest() *Snapshot {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.latest.Retain()
}

// Catalog returns the catalog of the last published commit.
func (s *Store) Catalog() *schema.Catalog {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.latest.Catalog
}

// Seq returns the number of the last published commit.
func (s *Store) Seq() int64 {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.latest.Seq
}

// Activity says when a table last changed.
func (s *Store) Activity(table schema.ID) Activity {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.activity[table]
}

// Locks returns the manager of all locks, for those that storage itself knows nothing of.
func (s *Store) Locks() *lock.Manager { return &s.locks }

// Touch makes a commit that changes nothing and notifies the listeners of ids.
func (s *Store) Touch(ids ...schema.ID) error {
	return s.pipeline.submit(&proposal{writes: &WriteSet{}, notify: ids})
}

// Update runs change in a READ COMMITTED transaction, and commits if it succeeds.
func (s *Store) Update(change func(*Tx) error) error {
	tx := s.Begin(ReadCommitted)
	defer tx.Rollback()
	if err := change(tx); err != nil {
		return err
	}
	return tx.Commit()
}
