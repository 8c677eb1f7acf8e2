package storage

import (
	"bytes"
	"errors"
	"sync/atomic"
	"time"

	"github.com/cockroachdb/pebble"
	"github.com/tidwall/btree"

	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/sqlerr"
)

// Snapshot is the store as of one commit. It is reference-counted: whoever
// keeps one beyond the call that lent it must Retain and later Release it.
type Snapshot struct {
	Seq     int64
	Time    time.Time
	Catalog *schema.Catalog

	data   *pebble.Snapshot
	folder *folder
	refs   atomic.Int32
}

// Retain adds a reference.
func (s *Snapshot) Retain() *Snapshot {
	s.refs.Add(1)
	return s
}

// Release drops a reference.
func (s *Snapshot) Release() {
	if s.refs.Add(-1) == 0 {
		_ = s.data.Close() // never fails
	}
}

// View returns a reader that records what it reads in reads, if that is not nil.
func (s *Snapshot) View(reads *ReadSet) *View {
	return &View{Catalog: s.Catalog, snapshot: s.Retain(), reads: reads}
}

// View reads a snapshot, overlaid with a transaction's writes as they were when
// the View was made. It must be closed.
type View struct {
	Catalog *schema.Catalog

	snapshot *Snapshot
	own      *btree.BTreeG[Write] // may be nil
	reads    *ReadSet             // may be nil
}

// Seq returns the number of the last commit that the view sees.
func (v *View) Seq() int64 { return v.snapshot.Seq }

// Close releases the view's snapshot.
func (v *View) Close() { v.snapshot.Release() }

// Get returns a key's value, which the caller may keep but not modify, or nil.
func (v *View) Get(key []byte) ([]byte, error) {
	if w, ok := v.ownWrite(key); ok {
		return w.Value, nil
	}
	if v.reads != nil {
		v.reads.addKey(key)
	}
	return v.snapshot.get(key)
}

func (v *View) ownWrite(key []byte) (_ Write, found bool) {
	if v.own == nil {
		return Write{}, false
	}
	return v.own.Get(Write{Key: key})
}

func (s *Snapshot) get(key []byte) ([]byte, error) { return s.folder.hot.get(key, s.Seq, s.read) }

func (s *Snapshot) read(key []byte) ([]byte, error) {
	value, closer, err := s.data.Get(key)
	if errors.Is(err, pebble.ErrNotFound) {
		return nil, nil
	} else if err != nil {
		return nil, readError(err)
	}
	value = bytes.Clone(value)
	return value, readError(closer.Close())
}

// Scan calls visit for each key in span, in order, until it fails. The key and
// value last only for the call.
func (v *View) Scan(span Span, reverse bool, visit func(key, value []byte) error) (err error) {
	if bytes.Compare(span.Start, span.End) >= 0 {
		return nil
	}
	if v.reads != nil {
		v.reads.addSpan(span)
	}
	iterator, err := v.snapshot.data.NewIter(&pebble.IterOptions{LowerBound: span.Start, UpperBound: span.End})
	if err != nil {
		return readError(err)
	}
	defer func() {
		if closeErr := iterator.Close(); closeErr != nil {
			err = readError(closeErr)
		}
	}()
	stored := storedCursor{Iterator: iterator, reverse: reverse}
	stored.start()
	v.eachOwn(span, reverse, func(w Write) bool {
		if err = stored.visitUntil(w.Key, visit); err == nil && w.Value != nil {
			err = visit(w.Key, w.Value)
		}
		return err == nil
	})
	if err != nil {
		return err
	}
	return stored.visitUntil(nil, visit)
}

func (v *View) eachOwn(span Span, reverse bool, visit func(Write) bool) {
	switch {
	case v.own == nil:
	case reverse:
		v.own.Descend(Write{Key: span.End}, func(w Write) bool {
			return bytes.Equal(w.Key, span.End) || span.Contains(w.Key) && visit(w)
		})
	default:
		v.own.Ascend(Write{Key: span.Start}, func(w Write) bool { return span.Contains(w.Key) && visit(w) })
	}
}

// storedCursor walks committed keys in one direction.
type storedCursor struct {
	*pebble.Iterator
	reverse bool
}

func (c storedCursor) start() {
	if c.reverse {
		c.Last()
	} else {
		c.First()
	}
}

func (c storedCursor) advance() {
	if c.reverse {
		c.Prev()
	} else {
		c.NextPrefix() // seeks past a row's older versions, through each of which Next would step
	}
}

// visitUntil visits the keys before stop, or all if it is nil, and skips stop.
func (c storedCursor) visitUntil(stop []byte, visit func(key, value []byte) error) error {
	for ; c.Valid(); c.advance() {
		if stop != nil {
			order := bytes.Compare(c.Key(), stop)
			if order == 0 {
				c.advance()
			}
			if order == 0 || order > 0 != c.reverse {
				break
			}
		}
		value, err := c.ValueAndErr()
		if err != nil {
			return readError(err)
		}
		if err := visit(c.Key(), value); err != nil {
			return err
		}
	}
	return readError(c.Error())
}

func readError(err error) error {
	if err == nil {
		return nil
	}
	return sqlerr.New(sqlerr.IOError, "could not read from storage: %v", err)
}
