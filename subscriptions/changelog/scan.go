package changelog

import (
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/storage"
)

// scan picks out a reader's events. It holds each back until it knows whether
// another follows in the same commit.
type scan struct {
	capture *schema.Capture
	decoder *storage.EventDecoder
	left    int64
	visit   func(*storage.Event) error
	last    int64 // the last event visited

	table   *storage.Layout // of the previous event
	covered bool            // whether the reader covers that table
	held    []byte          // the record that is held back, or empty
}

func (s *scan) next(e *storage.Event, record []byte) error {
	if e.Table != s.table {
		s.table = e.Table
		s.covered = s.capture.Covers(e.Table.Header)
	}
	if len(s.held) > 0 && (s.covered || e.Last) {
		held, err := s.decoder.Decode(s.held)
		if err != nil {
			return err
		}
		held.Last = !s.covered
		s.held = s.held[:0]
		if err := s.emit(held); err != nil {
			return err
		}
	}
	if s.covered && e.Last {
		return s.emit(e)
	}
	if s.covered {
		s.held = append(s.held, record...)
	}
	return nil
}

func (s *scan) emit(e *storage.Event) error {
	if err := s.visit(e); err != nil {
		return err
	}
	s.last = e.Seq
	s.left--
	if s.left == 0 {
		return ErrStop
	}
	return nil
}
