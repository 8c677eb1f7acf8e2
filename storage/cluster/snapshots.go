package cluster

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/hashicorp/raft"
)

// A snapshot is a folder with these. Its name has the suffix until it is complete.
const (
	metaFile, checkpointDir = "meta.json", "store"
	unfinished              = ".new"
)

// snapshots is a raft.SnapshotStore that keeps one Pebble checkpoint. Since that shares the
// store's files, taking it costs little at any size. It becomes an archive only as it is sent.
type snapshots struct {
	dir     string
	readers atomic.Int32

	mu     sync.Mutex
	latest raft.SnapshotMeta // without an ID if there is none
}

func openSnapshots(dir string) (*snapshots, error) {
	if err := errors.Join(os.MkdirAll(dir, 0o700), syncDir(filepath.Dir(dir))); err != nil {
		return nil, err
	}
	latest, err := readLatestSnapshot(dir)
	if err != nil {
		return nil, err
	}
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, err
	}
	for _, entry := range entries {
		if entry.Name() != latest.ID {
			err = errors.Join(err, os.RemoveAll(filepath.Join(dir, entry.Name())))
		}
	}
	return &snapshots{dir: dir, latest: latest}, err
}

// readLatestSnapshot verifies the last complete snapshot in dir. The result has no ID if there is none.
func readLatestSnapshot(dir string) (latest raft.SnapshotMeta, err error) {
	entries, err := os.ReadDir(dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return latest, err
	}
	for _, entry := range slices.Backward(entries) {
		if strings.HasSuffix(entry.Name(), unfinished) {
			continue
		}
		path := filepath.Join(dir, entry.Name())
		if err := verifyChecksums(path); err != nil {
			return latest, err
		}
		path = filepath.Join(path, metaFile)
		meta, err := os.ReadFile(path)
		if err != nil {
			return latest, err
		}
		if json.Unmarshal(meta, &latest) != nil || latest.ID != entry.Name() {
			return latest, fmt.Errorf("%s is damaged", path)
		}
		break
	}
	return latest, nil
}

func (s *snapshots) meta() raft.SnapshotMeta {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.latest
}

func (s *snapshots) latestIndex() uint64 { return s.meta().Index }

func (s *snapshots) latestCheckpoint() string {
	return filepath.Join(s.dir, s.meta().ID, checkpointDir)
}

func (s *snapshots) List() ([]*raft.SnapshotMeta, error) {
	if meta := s.meta(); meta.ID != "" {
		return []*raft.SnapshotMeta{&meta}, nil
	}
	return nil, nil
}

func (s *snapshots) Open(id string) (*raft.SnapshotMeta, io.ReadCloser, error) {
	meta := s.meta()
	if meta.ID != id {
		return nil, nil, fmt.Errorf("snapshot %s has been replaced", id)
	}
	if err := verifyChecksums(filepath.Join(s.dir, id)); err != nil { // or the damage would spread
		return nil, nil, err
	}
	files, err := listArchive(filepath.Join(s.dir, id, checkpointDir))
	if err != nil {
		return nil, nil, err
	}
	meta.Size = files.size()
	reader, writer := io.Pipe()
	s.readers.Add(1)
	go func() {
		defer s.readers.Add(-1)
		writer.CloseWithError(files.pack(writer))
	}()
	return &meta, reader, nil
}

func (s *snapshots) Create(
	version raft.SnapshotVersion, index, term uint64, members raft.Configuration, membersIndex uint64, _ raft.Transport,
) (raft.SnapshotSink, error) {
	sink := &snapshotSink{store: s, meta: raft.SnapshotMeta{
		Version: version, ID: fmt.Sprintf("%020d-%d", index, time.Now().UnixNano()),
		Index: index, Term: term, Configuration: members, ConfigurationIndex: membersIndex,
	}}
	return sink, os.Mkdir(sink.dir(), 0o700)
}

// snapshotSink is given a checkpoint, or else an archive of one is written to it.
type snapshotSink struct {
	store *snapshots
	meta  raft.SnapshotMeta
	// archive and unpacked are nil until it is written to.
	archive  *io.PipeWriter
	unpacked chan error
}

func (k *snapshotSink) ID() string { return k.meta.ID }

func (k *snapshotSink) dir() string { return filepath.Join(k.store.dir, k.meta.ID+unfinished) }

func (k *snapshotSink) checkpoint() string { return filepath.Join(k.dir(), checkpointDir) }

func (k *snapshotSink) Write(data []byte) (int, error) {
	if k.archive == nil {
		reader, writer := io.Pipe()
		k.archive = writer
		k.unpacked = make(chan error, 1)
		go func() {
			err := unpack(reader, k.checkpoint())
			reader.CloseWithError(err)
			k.unpacked <- err
		}()
	}
	return k.archive.Write(data)
}

func (k *snapshotSink) endArchive() error {
	if k.archive == nil {
		return nil
	}
	return errors.Join(k.archive.Close(), <-k.unpacked)
}

func (k *snapshotSink) Cancel() error {
	_ = k.endArchive() // which is cut short
	return os.RemoveAll(k.dir())
}

// Close makes the snapshot durable, and removes the one before.
func (k *snapshotSink) Close() error {
	s := k.store
	meta, _ := json.Marshal(k.meta) // plain data
	err := errors.Join(k.endArchive(), writeFile(filepath.Join(k.dir(), metaFile), bytes.NewReader(meta)))
	if err == nil {
		err = errors.Join(writeChecksums(k.dir()), syncDir(k.dir()))
	}
	if err == nil {
		err = os.Rename(k.dir(), filepath.Join(s.dir, k.meta.ID))
	}
	if err != nil {
		return errors.Join(err, os.RemoveAll(k.dir()))
	}
	if err := syncDir(s.dir); err != nil {
		return err
	}
	s.mu.Lock()
	older := s.latest
	if older.Index <= k.meta.Index {
		s.latest = k.meta
	} else { // one has arrived while this was being taken
		older = k.meta
		err = fmt.Errorf("snapshot %s has been overtaken", k.meta.ID)
	}
	s.mu.Unlock()
	if older.ID == "" {
		return nil
	}
	return errors.Join(err, os.RemoveAll(filepath.Join(s.dir, older.ID)))
}
