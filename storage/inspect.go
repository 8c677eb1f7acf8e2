package storage

import (
	"errors"
	"fmt"
	"slices"

	"github.com/cockroachdb/pebble/sstable"

	"github.com/eddydb/eddy/sql/schema"
)

// Inspection is a data folder that is open only for reading.
type Inspection struct {
	*View
	folder *folder
	sizes  sizes
}

// Inspect opens a data folder that no server is using, and verifies the checksums and the order of all its files.
func Inspect(options Options) (_ *Inspection, err error) {
	if _, err := options.FS.Stat(options.FS.PathJoin(options.Dir, storeDir)); err != nil {
		return nil, fmt.Errorf("%q is not a data folder, or has lost its data: %w", options.Dir, err)
	}
	options.readOnly = true
	in := &Inspection{}
	in.folder, err = openFolder(options)
	if err != nil {
		return nil, err
	}
	if err := in.folder.verifyTables(); err != nil {
		return nil, errors.Join(err, in.folder.close())
	}
	snapshot, err := in.folder.snapshot(options.Builtin)
	if err != nil {
		return nil, errors.Join(err, in.folder.close())
	}
	defer snapshot.Release()
	in.View = snapshot.View(nil)
	if err := in.sizes.load(snapshot); err != nil {
		return nil, errors.Join(err, in.Close())
	}
	return in, nil
}

func (f *folder) verifyTables() error {
	levels, err := f.db.SSTables()
	if err != nil {
		return err
	}
	for _, table := range slices.Concat(levels...) {
		path := f.path(storeDir, table.BackingSSTNum.String()+".sst")
		if err := f.verifyTable(path); err != nil {
			return fmt.Errorf("%s is damaged: %w", path, err)
		}
	}
	return f.db.CheckLevels(nil)
}

// verifyTable reads every block, also the filters that a scan passes by.
func (f *folder) verifyTable(path string) error {
	file, err := f.disk.Open(path)
	if err != nil {
		return err
	}
	readable, err := sstable.NewSimpleReadable(file)
	if err != nil {
		return errors.Join(err, file.Close())
	}
	options := f.options.MakeReaderOptions()
	options.Cache = nil
	table, err := sstable.NewReader(readable, options)
	if err != nil {
		return err
	}
	return errors.Join(table.ValidateBlockChecksums(), table.Close())
}

// Close releases the folder.
func (in *Inspection) Close() error {
	in.View.Close()
	return in.folder.close()
}

// LogIndex returns the entry of the cluster's log that has the last commit, or 0.
func (in *Inspection) LogIndex() uint64 { return in.snapshot.logIndex }

// IsNode reports whether the folder is that of a cluster's node.
func (in *Inspection) IsNode() bool { return in.folder.isNode() }

// RowCount returns the number of rows that a table is recorded to have.
func (in *Inspection) RowCount(table *schema.Table) int64 { return in.sizes.of(table) }

// VerifyLog checks that a database's log has every event that it has not trimmed, and returns their number.
func (in *Inspection) VerifyLog(database schema.ID) (events int64, err error) {
	head, headErr := in.LogHead(database)
	tail, tailErr := in.LogTail(database)
	if err := errors.Join(headErr, tailErr); err != nil {
		return 0, err
	}
	err = in.ScanLog(database, 0, func(e *Event, _ []byte) error {
		events++
		if tail.Between(tail.Trimmed, e.Seq) != events {
			return fmt.Errorf("event %d does not follow on from the one before", e.Seq)
		}
		return nil
	})
	if want := tail.Between(tail.Trimmed, head.Latest); err == nil && events != want {
		err = fmt.Errorf("it has %d events of %d", events, want)
	}
	return events, err
}

// PinnedSnapshots returns how many versions of the data are held, the latest included.
func (s *Store) PinnedSnapshots() int { return s.folder.db.Metrics().Snapshots.Count }
