package changelog

import (
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/storage"
)

// Screen reports whether a reader may see an event, which it may Narrow.
type Screen func(*storage.Event) (bool, error)

// scan picks out a reader's events. It holds each back until it knows whether
// another follows in the same commit.
type scan struct {
	capture *schema.Capture
	decoder *storage.EventDecoder
	left    int64
	screen  Screen // may be nil
	visit   func(*storage.Event) error
	last    int64 // the last event visited
	// lastHidden is the last event that screen has hidden, or 0.
	lastHidden int64

	table   *storage.Layout // of the previous event
	covered bool            // whether the reader covers that table
	held    []byte          // the record that is held back, or empty
	heldOp  storage.Op      // what screen has made of it
}

func (s *scan) next(e *storage.Event, record []byte) error {
	if e.Table != s.table {
		s.table = e.Table
		s.covered = s.capture.Covers(e.Table.Header)
	}
	shown, err := s.shows(e)
	if err != nil {
		return err
	}
	if len(s.held) > 0 && (shown || e.Last) {
		held, err := s.decoder.Decode(s.held)
		if err != nil {
			return err
		}
		held.Narrow(s.heldOp)
		held.Last = !shown
		s.held = s.held[:0]
		if err := s.emit(held); err != nil {
			return err
		}
	}
	if shown && e.Last {
		return s.emit(e)
	}
	if shown {
		s.held = append(s.held, record...)
		s.heldOp = e.Op
	}
	return nil
}

func (s *scan) shows(e *storage.Event) (bool, error) {
	if !s.covered || s.screen == nil {
		return s.covered, nil
	}
	shown, err := s.screen(e)
	if !shown && err == nil {
		s.lastHidden = e.Seq
	}
	return shown, err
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
