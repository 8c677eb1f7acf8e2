package cluster

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"runtime/debug"

	"github.com/cockroachdb/pebble/vfs"
	"github.com/hashicorp/raft"
	"go.etcd.io/bbolt"

	"github.com/eddydb/eddy/storage"
	"github.com/eddydb/eddy/storage/watermark"
)

// A node's storage.ClusterDir holds these.
const logFile, watermarkFile, snapshotsDir = "log.db", "WATERMARK", "snapshots"

// Check verifies Raft's files in a data folder that the caller has locked, and changes none. A node that
// had forgotten an entry or a vote could help to elect a leader that lacks an acknowledged commit.
// Reached is the entry that the store has reached, or 0 if it has never been a cluster's.
func Check(dataDir string, reached uint64) error {
	if err := checkFiles(filepath.Join(dataDir, storage.ClusterDir), reached); err != nil {
		return fmt.Errorf("%w: empty the data folder to join again or, to begin a new cluster with its data, "+
			"remove its %s folder and start it once without --raft", err, storage.ClusterDir)
	}
	return nil
}

func checkFiles(dir string, reached uint64) error {
	snapshot, err := readLatestSnapshot(filepath.Join(dir, snapshotsDir))
	if err != nil {
		return err
	}
	mark, err := watermark.Read(vfs.Default, filepath.Join(dir, watermarkFile))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	marked := mark.Position > 0
	path := filepath.Join(dir, logFile)
	if isAbsent(path) {
		if marked || reached != 0 || snapshot.ID != "" {
			return fmt.Errorf("%q is missing or empty", path)
		}
		return nil
	}
	log, err := readLogFile(path)
	switch {
	case err != nil:
		return fmt.Errorf("%s is damaged: %w", path, err)
	case marked && (!log.checksummed || log.transaction < mark.Position): // bbolt falls back on the one before a damaged one
		return fmt.Errorf("%s is damaged: its latest writes are lost", path)
	case log.first > snapshot.Index+1, log.first == 0 && snapshot.ID == "" && reached != 0:
		return fmt.Errorf("%s lacks the snapshot that precedes the log", filepath.Join(dir, snapshotsDir))
	}
	return nil
}

func hasSnapshot(dir string) bool {
	snapshot, err := readLatestSnapshot(filepath.Join(dir, snapshotsDir))
	return err == nil && snapshot.ID != ""
}

// logSummary describes a log whose entries are all sound.
type logSummary struct {
	// first is 0 if it has none.
	first       uint64
	transaction uint64
	checksummed bool
}

func readLogFile(path string) (log logSummary, err error) {
	// bbolt maps the file into memory, and trusts what it finds there.
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("%v", cause)
		}
	}()
	db, err := bbolt.Open(path, 0o600, &bbolt.Options{ReadOnly: true})
	if err != nil {
		return log, err
	}
	defer func() { err = errors.Join(err, db.Close()) }()
	err = db.View(func(tx *bbolt.Tx) error {
		log.transaction = uint64(tx.ID())
		if name, _ := tx.Cursor().First(); name == nil { // as after a crash while it was being made
			return nil
		}
		stored := tx.Bucket(stableBucket).Get(checksumKey)
		log.checksummed = stored != nil
		if log.checksummed && string(stored) != string(stateChecksum(tx)) {
			return errors.New("the node's term, vote or range of entries does not match its checksum")
		}
		log.first, _ = entryRange(tx)
		return verifyEntries(tx, log.checksummed)
	})
	return log, err
}

// verifyEntries reads them in order, as openCopy will.
func verifyEntries(tx *bbolt.Tx, checksummed bool) error {
	entries := tx.Bucket(entriesBucket).Cursor()
	index, _ := entryRange(tx)
	for key, stored := entries.First(); key != nil; key, stored = entries.Next() {
		var entry raft.Log
		sound := bytes.Equal(key, encodeUint(index)) && (!checksummed || hasChecksum(stored))
		if !sound || decodeEntry(stored, &entry) != nil || entry.Index != index {
			return fmt.Errorf("entry %d cannot be read", index)
		}
		index++
	}
	return nil
}
