package storage

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/cockroachdb/pebble"

	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/storage/watermark"
)

var holdKey = []byte{holdTag}

// RestoreOptions says how restored data differs from its backup.
type RestoreOptions struct {
	// Counters are those whose numbers clients may hold.
	Counters []schema.ID
	// Hold leaves a mark for TakeRestoreHold.
	Hold bool
}

// TakeRestoreHold removes the mark that RestoreOptions.Hold has left, and reports whether there was one.
func (tx *Tx) TakeRestoreHold() (bool, error) {
	mark, err := tx.Current(holdKey)
	if mark == nil {
		return false, err
	}
	return true, tx.Write(Write{Key: holdKey, Old: mark})
}

// Restore makes a data folder, which must be empty or missing, of a backup. Until that is
// complete it has no format file, so no server opens it.
//
// The server that was backed up may have gone on, and its clients hold numbers from that history.
// So commits, events and the given counters go on from the time in microseconds, which no
// earlier history has reached.
func Restore(options Options, backup io.Reader, how RestoreOptions) (err error) {
	f, err := lockFolder(options)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, f.close()) }()
	names, err := f.disk.List(f.dir)
	if err != nil {
		return err
	}
	for _, name := range []string{storeDir, formatFile, ClusterDir} {
		if slices.Contains(names, name) {
			return fmt.Errorf("data folder %q already has data: restore into a new one", f.dir)
		}
	}
	floor := options.Clock.Now().UnixMicro()
	if err := f.restoreStore(options, backup, floor, how); err != nil {
		return errors.Join(err, f.disk.RemoveAll(f.path(storeDir)))
	}
	f.watermark, err = watermark.Create(f.disk, f.path(watermarkFile), watermark.Mark{Position: uint64(floor)})
	if err != nil {
		return err
	}
	return writeFormatFile(f.disk, f.dir)
}

func (f *folder) restoreStore(options Options, backup io.Reader, floor int64, how RestoreOptions) error {
	if err := f.makeStoreDir(); err != nil {
		return err
	}
	if err := f.openPebble(); err != nil {
		return err
	}
	defer func() { f.db = nil }()
	return errors.Join(f.fill(options, backup, floor, how), f.db.Close())
}

func (f *folder) fill(options Options, backup io.Reader, floor int64, how RestoreOptions) error {
	batch := f.db.NewBatch()
	defer batch.Close()
	commit := func() error {
		defer batch.Reset()
		return batch.Commit(pebble.NoSync)
	}
	put := func(key, value []byte) error {
		_ = batch.Set(key, value, nil)
		if batch.Len() < backupChunk {
			return nil
		}
		return commit()
	}
	if err := readBackup(backup, put); err != nil {
		return err
	}
	if err := commit(); err != nil {
		return err
	}
	restored, err := f.snapshot(options.Builtin)
	if err != nil {
		return err
	}
	defer restored.Release()
	if how.Hold {
		_ = batch.Set(holdKey, []byte{1}, nil) // only an indexed batch can fail
	}
	if err := advanceNumbers(restored, floor, how.Counters, put); err != nil {
		return err
	}
	if err := commit(); err != nil {
		return err
	}
	return f.db.Flush()
}

func advanceNumbers(restored *Snapshot, floor int64, counters []schema.ID, put func(key, value []byte) error) error {
	view := restored.View(nil)
	defer view.Close()
	if floor <= restored.Time.UnixMicro() {
		return fmt.Errorf("the backup was made at %s, and this machine's clock is earlier", restored.Time.UTC())
	}
	err := put(metaKey, encodeMeta(&Snapshot{Seq: floor, Time: restored.Time}))
	for _, id := range counters {
		err = errors.Join(err, put(AppendPrefix(nil, schema.Shared, id), encodeInt(floor)))
	}
	for _, database := range view.Catalog.Databases() {
		id := database.Head().ID
		head, headErr := view.LogHead(id)
		tail, tailErr := view.LogTail(id)
		tail.Skipped = append(tail.Skipped, SkippedEvents{head.Latest, floor})
		head.Latest = floor
		encoded, _ := json.Marshal(tail) // as it was before
		err = errors.Join(err, headErr, tailErr,
			put(AppendPrefix(nil, id, logHeadID), head.encode()), put(AppendPrefix(nil, id, logTailID), encoded))
	}
	return err
}
