package postings

import (
	"bytes"

	"github.com/eddydb/eddy/executor/spill"
	"github.com/eddydb/eddy/planner/indexing/terms"
	"github.com/eddydb/eddy/storage"
)

// Reader reads posting lists.
type Reader struct {
	View  *storage.View
	Space spill.Space
	// Step is called for each entry that is read, and may end the search with an error.
	Step func() error
}

// list is a set of rows that is read in order.
type list interface {
	// seek returns the first row at or after target, which lasts until the next call, or nil.
	// No target may be less than the one before.
	seek(target []byte) ([]byte, error)
	close()
}

// Each visits the rows of a query once each, in order. A row is its primary key without the prefix, and lasts only for the call.
// The query must not be of the kind EveryRow.
func (r *Reader) Each(query terms.Query, visit func(row []byte) error) error {
	rows, err := r.open(query)
	if err != nil {
		return err
	}
	return r.drain(rows, visit)
}

// drain visits the rows of a list, and closes it.
func (r *Reader) drain(rows list, visit func(row []byte) error) error {
	defer rows.close()
	var next []byte
	for {
		row, err := rows.seek(next)
		if row == nil {
			return err
		}
		if err := r.Step(); err != nil {
			return err
		}
		next = append(next[:0], row...)
		if err := visit(next); err != nil {
			return err
		}
		next = append(next, 0)
	}
}

func (r *Reader) open(query terms.Query) (list, error) {
	switch {
	case query.Kind == terms.WithTerm || query.Kind == terms.WithKey:
		return r.openLeaf(query)
	case query.Kind != terms.InEnough || query.Needed == 1 && query.Leaves() > terms.MaxParts:
		return r.gather(query)
	}
	var parts lists
	for _, part := range query.Parts {
		opened, err := r.open(part)
		if err != nil {
			parts.close()
			return nil, err
		}
		parts = append(parts, opened)
	}
	if query.Needed == len(parts) {
		return &intersection{lists: parts}, nil
	}
	return newQuorum(parts, query.Needed), nil
}

// gather sorts the rows of a query that has too many lists to read side by side.
func (r *Reader) gather(query terms.Query) (list, error) {
	set := newRowSet(r.Space)
	err := r.addTo(set, query)
	if err == nil {
		err = set.sort()
	}
	if err != nil {
		set.close()
		return nil, err
	}
	return set, nil
}

func (r *Reader) addTo(set *rowSet, query terms.Query) error {
	switch {
	case query.Kind == terms.NoRow:
		return nil
	case query.Kind == terms.InSpans:
		if err := r.Scan(query, set.add); err != nil || !query.Packed {
			return err
		}
		return r.scanRuns(query, set.add)
	case query.Needed != 1:
		return r.Each(query, set.add)
	}
	for _, part := range query.Parts {
		if err := r.addTo(set, part); err != nil {
			return err
		}
	}
	return nil
}

// Scan visits the row of each entry that a query of the kind InSpans has, in the order of their terms. It needs no Space.
func (r *Reader) Scan(query terms.Query, visit func(row []byte) error) error {
	return r.View.ScanSpans(query.Spans, func(key, row []byte) error {
		if err := r.Step(); err != nil {
			return err
		}
		if query.Accept != nil && !query.Accept(key[:len(key)-len(row)]) {
			return nil
		}
		return visit(row)
	})
}

// termList is the entries of one term, or the rows themselves whose keys start alike.
type termList struct {
	*storage.Seeker
	step func() error
	// key holds the start that all keys have before their row, which is rowAt bytes long.
	key   []byte
	rowAt int
	// value is that of the key which seek last found.
	value []byte
}

func (r *Reader) openLeaf(query terms.Query) (list, error) {
	entries, err := r.openTerm(query.Term)
	if err != nil {
		return nil, err
	}
	if query.Kind == terms.WithKey {
		entries.rowAt = storage.PrefixLength
	}
	if !query.Packed {
		return entries, nil
	}
	runs, err := r.openRuns(query.Term)
	if err != nil {
		entries.close()
		return nil, err
	}
	return newQuorum(lists{entries, runs}, 1), nil
}

func (r *Reader) openTerm(term []byte) (*termList, error) {
	seeker, err := r.View.NewSeeker(storage.PrefixSpan(term))
	if err != nil {
		return nil, err
	}
	return &termList{Seeker: seeker, step: r.Step, key: bytes.Clone(term), rowAt: len(term)}, nil
}

func (l *termList) seek(target []byte) ([]byte, error) {
	if err := l.step(); err != nil {
		return nil, err
	}
	l.key = append(l.key[:l.rowAt], target...)
	key, value, err := l.Seek(l.key)
	if key == nil || err != nil {
		return nil, err
	}
	l.value = value
	return key[l.rowAt:], nil
}

func (l *termList) close() { l.Close() }
