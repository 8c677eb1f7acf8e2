package storage

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"

	"github.com/cockroachdb/pebble"
	"github.com/cockroachdb/pebble/vfs"

	"github.com/eddydb/eddy/storage/watermark"
)

// Pebble takes the first bad record of its log or its manifest for the torn end of a write, and goes on
// without the rest. It does not notice a missing log at all. Opening the store for writing then deletes
// the evidence. So it is first opened for reading, and refused if any of these shows a loss:
//
//   - the commits in the logs do not follow on, one by one, from the last in the table files
//   - the last commit is older than the watermark
//   - a log goes on, after a bad record, with one that was written once that had been synced

// recovery is what Pebble makes of a store's files.
type recovery struct {
	manifest string
	logs     []replayedLog
	// flushed is the last commit in the table files, and last the last of all.
	flushed, last int64
}

// checkRecovery returns the folder's watermark, unless opening the store would lose an acknowledged commit.
func (f *folder) checkRecovery(options Options, format int) (watermark.Mark, error) {
	mark, err := watermark.Read(f.disk, f.path(watermarkFile))
	marked := err == nil
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return mark, err
	}
	_, err = f.disk.Stat(f.path(storeDir))
	missing := errors.Is(err, fs.ErrNotExist)
	// The watermark is made before the format file and the store, and synced after the first commit.
	unused := mark.Position == 0 && (marked || format == 0)
	switch {
	case missing && (unused || options.Rebuildable):
		return watermark.Mark{}, nil
	case missing:
		return mark, fmt.Errorf("%s is missing", f.path(storeDir))
	}
	found, err := f.recoverReadOnly()
	switch {
	case errors.Is(err, pebble.ErrDBDoesNotExist) && unused:
		return mark, nil
	case err != nil:
		return mark, err
	}
	if err := found.checkContinuity(); err != nil {
		return mark, err
	}
	switch {
	case format == 1 && f.isNode(): // whose records do not say that they were not synced, and are all in Raft's log
		return mark, nil
	case format > 1 && !marked: // which is how an operator accepts a loss
		options.Logger.Warn("cannot tell whether the latest commits are missing, as a file is", "file", f.path(watermarkFile))
		return mark, nil
	}
	for _, log := range found.logs {
		if log.resumes || format == 1 && log.closedLater {
			return mark, fmt.Errorf("%s is damaged at byte %d, before its end: commits after %d are lost", log.path, log.end, found.last)
		}
	}
	if uint64(found.last) < mark.Position {
		return mark, found.lossError(found.last+1, int64(mark.Position), f.path(storeDir, logName(mark.Segment)))
	}
	return mark, nil
}

func (f *folder) recoverReadOnly() (found recovery, err error) {
	dir := f.path(storeDir)
	lastRead := "its marker files"
	defer func() {
		if cause := recover(); cause != nil { // Pebble trusts what has passed a checksum
			err = fmt.Errorf("%v", cause)
		}
		if err != nil {
			err = fmt.Errorf("%s is damaged, as found on reading %s: %w", dir, lastRead, err)
		}
	}()
	described, err := pebble.Peek(dir, f.disk)
	if err != nil {
		return found, err
	}
	found.manifest = described.ManifestFilename
	options := f.options.Clone()
	options.ReadOnly = true
	options.Logger = &failureHandler{logger: f.failed.logger} // which panics, and does not halt
	options.FS = observedDisk{f.disk, func(path string) {
		lastRead = path
		if isLog(path) { // those that Pebble does not replay wait to be reused
			found.logs = append(found.logs, replayedLog{path: path})
		}
	}}
	db, err := pebble.Open(dir, options)
	if err != nil {
		return found, err
	}
	defer func() { err = errors.Join(err, db.Close()) }()
	for i := range found.logs {
		if err := found.logs[i].read(f.disk); err != nil {
			return found, err
		}
	}
	found.flushed, err = lastCommit(db, true)
	if err != nil {
		return found, err
	}
	found.last, err = lastCommit(db, false)
	return found, err
}

// observedDisk tells which files are read.
type observedDisk struct {
	vfs.FS
	opened func(path string)
}

func (d observedDisk) Open(path string, options ...vfs.OpenOption) (vfs.File, error) {
	d.opened(path)
	return d.FS.Open(path, options...)
}

func lastCommit(db *pebble.DB, onlyFlushed bool) (seq int64, err error) {
	options := &pebble.IterOptions{LowerBound: metaKey, UpperBound: PrefixEnd(metaKey), OnlyReadGuaranteedDurable: onlyFlushed}
	iterator, err := db.NewIter(options)
	if err != nil {
		return 0, err
	}
	if iterator.First() {
		seq = decodeMeta(iterator.Value()).Seq
	}
	return seq, iterator.Close()
}

func (r recovery) checkContinuity() error {
	reached := r.flushed
	var previous string
	for _, log := range r.logs {
		for _, commit := range log.commits {
			predecessor := commit.Seq - commit.skipped - 1
			if predecessor > reached {
				return r.lossError(reached+1, predecessor, cmp.Or(previous, "the log before "+log.path))
			}
			reached = max(reached, commit.Seq)
		}
		previous = log.path
	}
	return nil
}

// lossError names both the log that had the commits and the manifest, which lists the table file that may have them since.
func (r recovery) lossError(first, last int64, log string) error {
	return fmt.Errorf("commits %d to %d are lost: %s is damaged, cut short or missing, or else %s is", first, last, log, r.manifest)
}
