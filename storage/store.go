package storage

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"sync/atomic"

	"github.com/cockroachdb/pebble/vfs"
	"github.com/jonboulle/clockwork"

	"github.com/eddydb/eddy/sql/memory"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/storage/lock"
)

// Options says where a Store lives and what it starts with.
type Options struct {
	Dir    string
	FS     vfs.FS
	Clock  clockwork.Clock
	Logger *slog.Logger
	// Halt is called when a write to disk has failed, and must not return. If it is nil, the store panics.
	Halt func(error)
	// CacheSize is the memory, in bytes, for what has been read from disk.
	CacheSize int64
	// Memory is the budget that transactions draw from. If it is nil, they have no limit.
	Memory *memory.Pool
	// TransactionMemory is the most bytes of writes that one transaction holds before they spill to disk, if Memory has room for them.
	TransactionMemory int
	// Builtin objects are in every catalog, and their definitions are not stored.
	Builtin []schema.Object
	// Cluster, if not nil, decides when the store leads, and gives it every commit.
	Cluster Cluster
	// Rebuildable is set if the cluster's snapshot and log can make the store anew, so that it may be missing.
	Rebuildable bool

	readOnly bool
}

func (o Options) failureHandler() *failureHandler {
	return &failureHandler{logger: o.Logger, halt: o.Halt}
}

// Store is one data folder.
type Store struct {
	exports   exports
	Notifiers *Notifiers

	folder  *folder
	clock   clockwork.Clock
	locks   lock.Manager
	intents intentTable
	maxKeys maxKeyCache
	sizes   sizes
	queue   commitQueue
	term    atomic.Pointer[LeaderTerm] // the latest, or nil

	cluster  Cluster // may be nil
	handlers map[string]ForwardedRequest[[]byte, []byte]
	// applying is held by what the cluster asks of the store.
	applying    sync.Mutex
	touch       ForwardedRequest[[]schema.ID, struct{}]
	readCounter ForwardedRequest[counterQuery, counterState]
	// unsynced is set if the last batch was not synced. It belongs to whoever applies commits.
	unsynced bool

	memory            *memory.Pool // may be nil
	transactionMemory int

	mu       sync.Mutex
	latest   *Snapshot
	activity map[schema.ID]Activity
}

// Activity holds the last commits since start-up that changed a table's rows,
// and that changed one of their primary keys.
type Activity struct{ Changed, Rekeyed int64 }

// Open opens a data folder, creating it if need be.
func Open(options Options) (*Store, error) {
	if _, err := options.FS.Stat(options.FS.PathJoin(options.Dir, ClusterDir)); err == nil && options.Cluster == nil {
		return nil, fmt.Errorf("data folder %q belongs to a node of a cluster: start it with --raft or, "+
			"to take it out for good, remove its %s folder", options.Dir, ClusterDir)
	}
	folder, err := openFolder(options)
	if err != nil {
		return nil, err
	}
	s := &Store{
		folder:            folder,
		clock:             options.Clock,
		locks:             lock.Manager{Memory: options.Memory},
		memory:            options.Memory,
		transactionMemory: min(options.TransactionMemory, MaxWriteBuffer),
		activity:          map[schema.ID]Activity{},
		cluster:           options.Cluster,
		handlers:          map[string]ForwardedRequest[[]byte, []byte]{},
	}
	s.touch = NewForwardedRequest(s, "touch", func(_ context.Context, ids []schema.ID) (struct{}, error) {
		return struct{}{}, s.submit(&proposal{term: s.term.Load(), writes: &WriteSet{}, notify: ids})
	})
	s.readCounter = NewForwardedRequest(s, "read counter", s.counterState)
	s.maxKeys.byIndex = map[indexPrefix]maxKey{}
	err = folder.skipReservedCommits()
	if err == nil {
		s.latest, err = folder.snapshot(options.Builtin)
	}
	if err == nil {
		err = s.sizes.load(s.latest)
	}
	if err != nil {
		return nil, errors.Join(fmt.Errorf("data folder %q: %w", options.Dir, err), folder.close())
	}
	s.Notifiers = startNotifiers(s.latest, s.memory)
	if s.Replicated() {
		return s, nil
	}
	s.Lead(0)
	// Whatever is sent after a restart gets a higher number than anything before.
	err = s.Touch(context.Background())
	if err == nil {
		err = folder.watermark.Sync() // from here on, even a power cut leaves proof that there was a store
	}
	if err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}

// snapshot returns what the folder holds, which the caller must release.
func (f *folder) snapshot(builtin []schema.Object) (*Snapshot, error) {
	data := f.db.NewSnapshot()
	meta, err := readKey(data, metaKey)
	snapshot := decodeMeta(meta)
	snapshot.data = data
	snapshot.folder = f
	view := snapshot.View(nil)
	defer view.Close()
	if err == nil {
		snapshot.Catalog, err = loadCatalog(view, append(builtin, schema.Changes))
	}
	if err != nil {
		return nil, err
	}
	return snapshot.Retain(), nil
}

// Close leaves no commit only in the log. It must follow the end of every transaction and view.
func (s *Store) Close() error {
	err := s.Resign()
	s.Notifiers.stop()
	s.latest.Release()
	return errors.Join(err, s.folder.releaseReservedCommits(s.latest), s.folder.flush(s.latest.Seq), s.folder.close())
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

// Touch has the leader make a commit that changes nothing and notifies the listeners of ids.
func (s *Store) Touch(ctx context.Context, ids ...schema.ID) error {
	_, err := s.touch(ctx, ids)
	return err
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
