package storage

import (
	"bytes"
	"errors"

	"github.com/cockroachdb/pebble"
)

// Seeker reads a span of a view at rising keys. That costs far less than a Get or a Scan for each. It must be closed.
type Seeker struct {
	view *View
	span Span
	// stored and spilled, which may be nil, stand at or after the last key that was sought.
	stored, spilled *pebble.Iterator
	started         bool
	// seeksLeft is how often skip will seek before it tries to step again.
	seeksLeft int
	// hasOwn is set if the transaction may have written to the span.
	hasOwn bool
}

// NewSeeker returns a Seeker of a span within one index, all of which counts as read.
func (v *View) NewSeeker(span Span) (*Seeker, error) {
	if v.reads != nil {
		v.reads.addSpan(span)
	}
	return v.NewLookup(span)
}

// NewLookup returns a Seeker on which only Get may be called. Only the keys that it is asked for count as read.
func (v *View) NewLookup(span Span) (*Seeker, error) {
	s := &Seeker{view: v, span: span}
	bounds := &pebble.IterOptions{LowerBound: span.Start, UpperBound: span.End}
	var err error
	s.stored, err = v.snapshot.data.NewIter(bounds)
	if err != nil {
		return nil, readError(err)
	}
	v.own.eachRecent(span, false, func(Write) bool {
		s.hasOwn = true
		return false
	})
	if !v.own.spilled.covers(span.Start) {
		return s, nil
	}
	s.hasOwn = true
	s.spilled, err = v.own.spilled.data.NewIter(bounds)
	if err != nil {
		return nil, readError(errors.Join(err, s.stored.Close()))
	}
	return s, nil
}

// Close releases the Seeker. Any error has been returned by the call that met it.
func (s *Seeker) Close() {
	_ = s.stored.Close()
	if s.spilled != nil {
		_ = s.spilled.Close()
	}
}

// Seek returns the first key at or after target, with its value, or nil. Both last until the next call.
// No target may be less than the one before.
func (s *Seeker) Seek(target []byte) (key, value []byte, err error) {
	for {
		key, value, err = s.advance(s.stored, target)
		if !s.hasOwn || err != nil {
			s.started = true
			return key, value, err
		}
		ownKey, ownValue, err := s.seekOwn(target)
		s.started = true
		switch {
		case err != nil:
			return nil, nil, err
		case ownKey == nil || key != nil && bytes.Compare(key, ownKey) < 0:
			return key, value, nil
		case ownValue != nil:
			return ownKey, ownValue, nil
		}
		target = append(bytes.Clone(ownKey), 0)
	}
}

// seekOwn is Seek among the transaction's writes. A nil value is a deletion.
func (s *Seeker) seekOwn(target []byte) (key, value []byte, err error) {
	if s.spilled != nil {
		key, value, err = s.advance(s.spilled, target)
		value = decodeSpilled(value)
	}
	rest := s.span
	if bytes.Compare(target, rest.Start) > 0 {
		rest.Start = target
	}
	s.view.own.eachRecent(rest, false, func(w Write) bool {
		if key == nil || bytes.Compare(w.Key, key) <= 0 {
			key = w.Key
			value = w.Value
		}
		return false
	})
	return key, value, err
}

// advance moves an iterator to target, unless it is there or past it.
func (s *Seeker) advance(it *pebble.Iterator, target []byte) (key, value []byte, err error) {
	switch {
	case !s.started:
		it.SeekGE(target)
	case !it.Valid() || bytes.Compare(it.Key(), target) >= 0:
	case isSuccessor(target, it.Key()):
		it.Next()
	default:
		s.skip(it, target)
	}
	if !it.Valid() {
		return nil, nil, readError(it.Error())
	}
	value, err = it.ValueAndErr()
	return it.Key(), value, readError(err)
}

// skip moves an iterator to a target ahead. While targets have been near, it tries a few steps first, which cost less than a seek.
func (s *Seeker) skip(it *pebble.Iterator, target []byte) {
	const steps, seeksAfterMiss = 4, 16
	if s.seeksLeft > 0 {
		s.seeksLeft--
		it.SeekGE(target)
		return
	}
	for range steps {
		if !it.Next() || bytes.Compare(it.Key(), target) >= 0 {
			return
		}
	}
	s.seeksLeft = seeksAfterMiss
	it.SeekGE(target)
}

// isSuccessor reports whether no key lies between two.
func isSuccessor(next, key []byte) bool {
	return len(next) == len(key)+1 && next[len(key)] == 0 && bytes.HasPrefix(next, key)
}

// Get returns a key's value, which lasts until the next call, or nil. No key may be less than the one before.
func (s *Seeker) Get(key []byte) ([]byte, error) {
	if s.view.reads != nil {
		s.view.reads.addKey(key)
	}
	found, value, err := s.Seek(key)
	if !bytes.Equal(found, key) {
		return nil, err
	}
	return value, err
}

// ScanSpans is Scan, forwards, for ascending spans of one index that do not overlap.
func (v *View) ScanSpans(spans []Span, visit func(key, value []byte) error) error {
	if len(spans) == 0 {
		return nil
	}
	whole := Span{spans[0].Start, spans[len(spans)-1].End}
	if whole.isEmpty() {
		return nil
	}
	s, err := v.NewLookup(whole)
	if err != nil {
		return err
	}
	defer s.Close()
	var next []byte
	for _, span := range spans {
		if v.reads != nil {
			v.reads.addSpan(span)
		}
		key, value, err := s.Seek(span.Start)
		for key != nil && bytes.Compare(key, span.End) < 0 {
			if err := visit(key, value); err != nil {
				return err
			}
			next = append(append(next[:0], key...), 0)
			key, value, err = s.Seek(next)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
