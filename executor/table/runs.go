package table

import (
	"bytes"

	"github.com/eddydb/eddy/executor/postings"
	"github.com/eddydb/eddy/planner/indexing"
	"github.com/eddydb/eddy/storage"
)

// packing is the state of a builder that packs the entries of inverted indexes into runs.
type packing struct {
	*postings.Packer
	// last is the greatest row that has been packed.
	last []byte
}

// Pack calls fill, which must only add rows or entries to new indexes, and packs what it can of those.
func (w *Writer) Pack(fill func() error) error {
	w.packing = &packing{Packer: postings.NewPacker(w.tx)}
	defer func() { w.packing = nil }()
	if err := fill(); err != nil {
		return err
	}
	return w.packing.Flush()
}

// packs reports whether a row's entries may go in the runs of an index. A row that comes out of order cannot,
// nor can entries that might have to be found without their keys.
func (w *Writer) packs(position int, row Row) bool {
	if w.packing == nil || row.Key == nil || !w.indexes[position].HasRuns() || w.mayMisplace(position) {
		return false
	}
	if bytes.Compare(row.Key, w.packing.last) < 0 {
		return false
	}
	w.packing.last = append(w.packing.last[:0], row.Key...)
	return true
}

// removeEntry takes a row out of an index under one key, whether it has an entry of its own there or is in a run.
func (w *Writer) removeEntry(position int, key, row []byte) error {
	if w.indexes[position].Packs(key) {
		own, err := w.tx.Current(key)
		if err != nil {
			return err
		}
		if own == nil {
			return w.tx.Write(storage.Write{Key: indexing.RemovalKey(key), Value: row})
		}
	}
	return w.tx.Write(storage.Write{Key: key, Old: row})
}

// hasEntry reports whether an index has a row under one key.
func (w *Writer) hasEntry(view *storage.View, position int, key, row []byte) (bool, error) {
	value, err := view.Get(key)
	if value != nil || err != nil || !w.indexes[position].Packs(key) {
		return bytes.Equal(value, row), err
	}
	return postings.InRun(view, key[:len(key)-len(row)], row)
}
