package postings

import (
	"bytes"
	"encoding/binary"

	"github.com/eddydb/eddy/planner/indexing"
	"github.com/eddydb/eddy/planner/indexing/terms"
	"github.com/eddydb/eddy/storage"
)

// A run is rising rows. Each is the number of bytes that it shares with the one before, the number that follow, and those bytes.
// The numbers are uvarints. This is part of the data format.

func appendRow(run, previous, row []byte) []byte {
	shared := 0
	for shared < min(len(previous), len(row)) && previous[shared] == row[shared] {
		shared++
	}
	run = binary.AppendUvarint(run, uint64(shared))
	run = binary.AppendUvarint(run, uint64(len(row)-shared))
	return append(run, row[shared:]...)
}

// cutRow overwrites the previous row with the first of a run, and returns the rest of that.
func cutRow(previous, run []byte) (row, rest []byte) {
	shared, width := binary.Uvarint(run)
	run = run[width:]
	length, width := binary.Uvarint(run)
	run = run[width:]
	return append(previous[:shared], run[:length]...), run[length:]
}

// lastRow returns the last row of a run, and the number of all.
func lastRow(run []byte) (row []byte, count int) {
	for ; len(run) > 0; count++ {
		row, run = cutRow(row, run)
	}
	return row, count
}

// runList is the rows that one term has in runs, less those that have been removed.
type runList struct {
	// runs stands at the present run, and yields the last row of each.
	runs *termList
	// removed is nil once it has ended.
	removed *termList
	// row is the present one, and rest and last are what follows it in its run. All are nil at first.
	row, rest, last []byte
}

func (r *Reader) openRuns(term []byte) (list, error) {
	runs, err := r.openTerm(indexing.RunKey(term))
	if err != nil {
		return nil, err
	}
	removed, err := r.openTerm(indexing.RemovalKey(term))
	if err != nil {
		runs.close()
		return nil, err
	}
	return &runList{runs: runs, removed: removed}, nil
}

func (l *runList) seek(target []byte) ([]byte, error) {
	for {
		if l.last == nil || bytes.Compare(l.last, target) < 0 {
			var err error
			l.last, err = l.runs.seek(target)
			if l.last == nil {
				return nil, err
			}
			l.row, l.rest = cutRow(l.row, l.runs.value)
		}
		for bytes.Compare(l.row, target) < 0 {
			l.row, l.rest = cutRow(l.row, l.rest)
		}
		gone, err := l.isRemoved(l.row)
		if err != nil {
			return nil, err
		}
		if !gone {
			return l.row, nil
		}
		target = append(bytes.Clone(l.row), 0)
	}
}

func (l *runList) isRemoved(row []byte) (bool, error) {
	if l.removed == nil {
		return false, nil
	}
	next, err := l.removed.seek(row)
	if next == nil {
		l.removed.close()
		l.removed = nil
	}
	return bytes.Equal(next, row), err
}

func (l *runList) close() {
	l.runs.close()
	if l.removed != nil {
		l.removed.close()
	}
}

// scanRuns visits the rows in the runs of each term that a query of the kind InSpans has.
func (r *Reader) scanRuns(query terms.Query, visit func(row []byte) error) error {
	spans := make([]storage.Span, len(query.Spans))
	for i, span := range query.Spans {
		spans[i] = storage.Span{Start: indexing.RunKey(span.Start), End: indexing.RunKey(span.End)}
	}
	var term []byte
	return r.View.ScanSpans(spans, func(key, run []byte) error {
		if term != nil && bytes.HasPrefix(key, term) {
			return nil
		}
		last, _ := lastRow(run)
		term = append(term[:0], key[:len(key)-len(last)]...)
		rows, err := r.openRuns(term)
		if err != nil {
			return err
		}
		return r.drain(rows, visit)
	})
}

// InRun reports whether a term has a row in a run, and no removal of it.
func InRun(view *storage.View, term, row []byte) (bool, error) {
	r := Reader{View: view, Step: func() error { return nil }}
	rows, err := r.openRuns(term)
	if err != nil {
		return false, err
	}
	defer rows.close()
	found, err := rows.seek(row)
	return bytes.Equal(found, row), err
}

// Weight returns what a key in an index that HasRuns adds to the number of its pairs of a term and a row.
func Weight(key, value []byte) int {
	switch {
	case indexing.IsRemoval(key):
		return -1
	case indexing.IsRun(key):
		_, count := lastRow(value)
		return count
	}
	return 1
}
