package portal

import (
	"context"
	"maps"
	"slices"
	"strconv"

	"github.com/eddydb/eddy/executor/spill"
	"github.com/eddydb/eddy/sql/functions"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/sqlerr"
)

// MaxPortals bounds a session's cursors and named portals.
// The unnamed portal does not count, so a session at its limit can still send what makes room.
const MaxPortals = 10_000

// Set is a session's portals. A depth is a number of savepoints in force.
type Set struct {
	// Space is where the named portals and the cursors' rows are kept.
	Space spill.Space

	byName map[string]*Portal
	named  int
	// unnamed counts the names that NewName has made.
	unnamed int
}

// Find returns a portal, or nil.
func (s *Set) Find(name string) *Portal { return s.byName[name] }

// Get is Find for a portal that must exist.
func (s *Set) Get(name string) (*Portal, error) {
	if p := s.byName[name]; p != nil {
		return p, nil
	}
	return nil, sqlerr.New(sqlerr.InvalidCursorName, "portal \"%s\" does not exist", name)
}

// CheckFree refuses a name that is in use.
func (s *Set) CheckFree(name string) error {
	if s.byName[name] != nil {
		return sqlerr.New(sqlerr.DuplicateCursor, "cursor \"%s\" already exists", name)
	}
	return nil
}

// NewName returns a free name for a cursor that has been given none.
func (s *Set) NewName() string {
	for {
		s.unnamed++
		name := "<unnamed portal " + strconv.Itoa(s.unnamed) + ">"
		if s.byName[name] == nil {
			return name
		}
	}
}

// Add stores a portal under a name that is free.
func (s *Set) Add(name string, p *Portal, depth int) error {
	if name != "" {
		if s.named >= MaxPortals {
			return sqlerr.New(sqlerr.ProgramLimitExceeded, "a session can have at most %d open cursors and portals", MaxPortals).
				WithHint("Close those that are no longer read.")
		}
		p.memory = s.Space.Memory.Account()
		if err := p.memory.Grow(len(name) + len(p.SQL) + spill.Footprint(p.Arguments)); err != nil {
			return err
		}
		s.named++
	}
	if s.byName == nil {
		s.byName = map[string]*Portal{}
	}
	p.depth = depth
	s.byName[name] = p
	return nil
}

// Close drops a portal, if there is one.
func (s *Set) Close(name string) {
	p := s.byName[name]
	if p == nil {
		return
	}
	p.release()
	if name != "" {
		s.named--
	}
	delete(s.byName, name)
}

// CloseCursor carries out a CLOSE of one portal, which must exist, or of all cursors for an empty name.
func (s *Set) CloseCursor(name string) error {
	if name == "" {
		s.CloseCursors()
		return nil
	}
	switch p := s.byName[name]; {
	case p == nil:
		return errNoCursor(name)
	case p.isPinned():
		return sqlerr.New(sqlerr.InvalidCursorState, "cannot drop pinned portal \"%s\"", name)
	case p.running:
		return sqlerr.New(sqlerr.InvalidCursorState, "cannot drop active portal \"%s\"", name)
	}
	s.Close(name)
	return nil
}

// CloseCursors drops the portals that DECLARE made.
func (s *Set) CloseCursors() {
	for name, p := range s.byName {
		if p.cursor != nil && !p.running && !p.isPinned() {
			s.Close(name)
		}
	}
}

// CloseFrom drops the portals made at a depth or deeper, except for that of a procedure which is ending its transaction.
func (s *Set) CloseFrom(depth int) {
	for name, p := range s.byName {
		if p.depth >= depth && !p.running {
			s.Close(name)
		}
	}
}

// ReleaseFrom is CloseFrom for a transaction that has failed: the portals keep their names until the rollback.
func (s *Set) ReleaseFrom(depth int) {
	for _, p := range s.byName {
		if p.depth >= depth {
			p.release()
		}
	}
}

// MergeInto gives the portals of savepoints that are released to the depth that remains.
func (s *Set) MergeInto(depth int) {
	for _, p := range s.byName {
		p.depth = min(p.depth, depth)
	}
}

// Commit reads the cursors WITH HOLD to their ends, closes the transaction's other portals, and calls commit.
// If either fails, the caller must roll back, and no cursor outlives that.
func (s *Set) Commit(ctx context.Context, commit func() error) error {
	var holding []*Portal
	for _, p := range s.byName {
		if p.cursor == nil || !p.cursor.Hold || p.depth == held {
			continue
		}
		if err := p.cursor.readAll(ctx); err != nil {
			return err
		}
		holding = append(holding, p)
	}
	setDepth(holding, held)
	s.CloseFrom(0)
	err := commit()
	if err != nil {
		setDepth(holding, 0)
	}
	return err
}

// HoldPinned reads the pinned cursors to their ends, and lets them outlive the transaction however that ends.
func (s *Set) HoldPinned(ctx context.Context) error {
	for _, p := range s.byName {
		if !p.isPinned() || p.depth == held {
			continue
		}
		if err := p.cursor.readAll(ctx); err != nil {
			return err
		}
		p.depth = held
	}
	return nil
}

func (p *Portal) isPinned() bool { return p.cursor != nil && p.cursor.Pinned }

// Listing returns the rows of pg_cursors, in order of name.
func (s *Set) Listing() (list []functions.Cursor) {
	for _, name := range slices.Sorted(maps.Keys(s.byName)) {
		if c := s.byName[name].cursor; c != nil {
			scrolls := !c.forwardOnly && !c.Locks
			list = append(list, functions.Cursor{
				Name: name, SQL: c.SQL, Hold: c.Hold, Binary: c.Binary, Scroll: scrolls, Created: c.Created,
			})
		}
	}
	return list
}

func setDepth(portals []*Portal, depth int) {
	for _, p := range portals {
		p.depth = depth
	}
}

// Reads reports whether any cursor or unfinished statement reads a table.
func (s *Set) Reads(table schema.ID) bool {
	for _, p := range s.byName {
		if p.reads(table) {
			return true
		}
	}
	return false
}
