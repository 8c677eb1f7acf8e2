package storage

import (
	"bytes"
	"errors"

	"github.com/cockroachdb/pebble"

	"github.com/eddydb/eddy/sql/sqlerr"
)

// readKey returns a copy of a key's value, or nil.
func readKey(data *pebble.Snapshot, key []byte) ([]byte, error) {
	value, closer, err := data.Get(key)
	if errors.Is(err, pebble.ErrNotFound) {
		return nil, nil
	}
	if err != nil {
		return nil, readError(err)
	}
	value = bytes.Clone(value)
	return value, readError(closer.Close())
}

// cursor walks a span of Pebble's keys in one direction.
type cursor struct {
	*pebble.Iterator
	reverse bool
	// long is set where keys far outnumber their older versions.
	long    bool
	skipper *skippingIterator // may be nil
}

// withCursor lends use a cursor that stands on the span's first key.
func withCursor(data *pebble.Snapshot, span Span, reverse bool, use func(cursor) error) (err error) {
	iterator, err := data.NewIter(&pebble.IterOptions{LowerBound: span.Start, UpperBound: span.End})
	if err != nil {
		return readError(err)
	}
	defer func() {
		if closeErr := iterator.Close(); closeErr != nil {
			err = readError(closeErr)
		}
	}()
	if reverse {
		iterator.Last()
	} else {
		iterator.First()
	}
	return use(cursor{Iterator: iterator, reverse: reverse})
}

func (c cursor) advance() bool {
	switch {
	case c.reverse:
		return c.Prev()
	case c.long:
		return c.Next()
	case c.skipper != nil && c.skipper.stepsLeft > 0:
		return c.skipper.advance(c.Iterator)
	}
	return c.NextPrefix() // seeks past a row's older versions, through each of which Next would step
}

func (c cursor) isAt(key []byte) bool { return c.Valid() && bytes.Equal(c.Key(), key) }

// visitUntil is visitBefore, and then skips stop.
func (c cursor) visitUntil(stop []byte, visit visitor) error {
	err := c.visitBefore(stop, visit)
	if err == nil && c.isAt(stop) {
		c.advance()
	}
	return err
}

// visitBefore visits the keys before stop, or all if it is nil.
func (c cursor) visitBefore(stop []byte, visit visitor) error {
	for valid := c.Valid(); valid; valid = c.advance() {
		if stop != nil {
			if order := bytes.Compare(c.Key(), stop); order == 0 || order > 0 != c.reverse {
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
