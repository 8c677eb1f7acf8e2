package storage

import (
	"errors"
	"fmt"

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
		return nil, fmt.Errorf("%q is not a data folder: %w", options.Dir, err)
	}
	options.readOnly = true
	in := &Inspection{}
	if in.folder, err = openFolder(options); err != nil {
		return nil, err
	}
	if err := in.folder.db.CheckLevels(nil); err != nil {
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

// Close releases the folder.
func (in *Inspection) Close() error {
	in.View.Close()
	return in.folder.close()
}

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
		if events++; tail.Between(tail.Trimmed, e.Seq) != events {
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
