package session

import (
	"iter"
	"math"
	"slices"

	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
)

// MaxCursorHistory bounds the rows that a cursor keeps for going back, unless it is
// declared SCROLL. Past it, the cursor only goes forward.
const MaxCursorHistory = 16 << 20

// rowOverhead is what a kept row takes beyond its values.
const rowOverhead = 24

// held is the depth of a portal that has outlived its transaction.
const held = -1

// cursor is the part of a portal that DECLARE adds: a position among its rows.
type cursor struct {
	*plan.Cursor
	portal *Portal
	source func() ([]types.Value, bool)
	// seq is the last commit that it sees, and moves the mark from which the transaction follows its rows.
	seq   int64
	moves int

	// rows holds those read from source, except for the first forgotten.
	rows      [][]types.Value
	forgotten int64
	size      int
	ended     bool
	// position is that of the current row, from 1. It may also be just before or after all rows.
	position    int64
	forwardOnly bool
}

// declare starts the statement's query, and stops it once it has its locks and snapshot.
func (r *run) declare(declared *plan.Cursor) error {
	if !declared.Hold && r.tx.scope == oneStatement {
		return errNeedsBlock("DECLARE CURSOR")
	} else if r.portals[declared.Name] != nil {
		return sqlerr.New(sqlerr.DuplicateCursor, "cursor \"%s\" already exists", declared.Name)
	}
	query := r.newRun(r.call.Cancel, r.request.Statement, r.request.Params, r.params)
	query.request.ParamDomains = r.request.ParamDomains
	query.program = r.program
	query.suspendable = true
	p := &Portal{Prepared: &Prepared{statement: r.request.Statement}, depth: len(r.tx.savepoints), run: query, started: true}
	defer p.advanceUnder(r.call.Cancel)()
	c := &cursor{portal: p}
	c.source, p.stop = iter.Pull(func(yield func([]types.Value) bool) {
		defer r.contain(&p.err)
		query.emit = func(values []types.Value) error {
			if !yield(values) {
				return errPortalClosed
			}
			return nil
		}
		query.opened = func(final *plan.Cursor) error {
			c.Cursor, c.forwardOnly, p.Columns = final, final.NoScroll, final.Columns
			p.Binary = slices.Repeat([]bool{final.Binary}, len(final.Columns))
			return query.emit(nil)
		}
		_, p.err = query.execute()
	})
	if _, opened := c.source(); !opened {
		return p.err
	}
	c.seq = query.execution.Seq()
	if c.Tables != nil {
		c.moves = r.tx.TrackMoves()
	}
	p.cursor, p.next = c, c.next
	err := r.keepPortal(declared.Name, p)
	if err != nil {
		p.stop()
	}
	return err
}

// count returns the number of rows read so far.
func (c *cursor) count() int64 { return c.forgotten + int64(len(c.rows)) }

// readTo reads rows until it has the one at a position, or there are no more. With
// keep, it does not give up any that are ahead.
func (c *cursor) readTo(position int64, keep bool) error {
	for !c.ended && c.count() < position {
		row, more := c.source()
		if c.ended = !more; c.ended {
			break
		}
		c.forwardOnly = c.forwardOnly || !c.Scroll && c.size > MaxCursorHistory
		growth := rowOverhead + footprint(row)
		if c.forwardOnly && !keep {
			c.forgotten, c.rows, growth = c.count(), nil, growth-c.size
		}
		c.rows = append(c.rows, slices.Clone(row))
		if err := c.portal.run.growCursor(c, growth); err != nil {
			c.portal.err, c.ended = err, true
		}
	}
	return c.portal.err
}

// moveTo returns the row at a position, or nil if that is beyond either end.
func (c *cursor) moveTo(position int64) ([]types.Value, error) {
	if c.forwardOnly && position <= c.position && c.position > 0 {
		return nil, sqlerr.New(sqlerr.ObjectNotInPrerequisiteState, "cursor can only scan forward").
			WithHint("Declare it with SCROLL option to enable backward scan.")
	}
	if err := c.readTo(position, false); err != nil {
		return nil, err
	}
	if c.position = max(0, min(position, c.count()+1)); c.position == 0 || c.position > c.count() {
		return nil, nil
	} else if row := c.rows[c.position-1-c.forgotten]; row != nil {
		return row[:len(c.Columns)], nil
	}
	return []types.Value{}, nil
}

// next is a portal's next, for a client that executes the cursor as one.
func (c *cursor) next() ([]types.Value, bool) {
	row, _ := c.moveTo(c.position + 1) // an error is in the portal
	return row, row != nil
}

func (s *Session) cursorNamed(name string) (*cursor, error) {
	switch p := s.portals[name]; {
	case p == nil:
		return nil, sqlerr.New(sqlerr.InvalidCursorName, "cursor \"%s\" does not exist", name)
	case p.cursor == nil:
		return nil, sqlerr.Unsupported("FETCH from a portal that was not made by DECLARE")
	default:
		return p.cursor, nil
	}
}

func (s *Session) cursorColumns(fetch *plan.FetchCursor) []plan.ResultColumn {
	if p := s.portals[fetch.Name]; p != nil && !fetch.Move {
		return p.Columns
	}
	return nil
}

// fetchesBinary returns the formats that a simple query's result has, or nil for text.
func (r *run) fetchesBinary() []bool {
	if fetch, ok := r.program.Statement.(*plan.FetchCursor); ok {
		if p := r.portals[fetch.Name]; p != nil {
			return p.Binary
		}
	}
	return nil
}

func (r *run) fetchCursor(fetch *plan.FetchCursor) (count int64, err error) {
	c, err := r.cursorNamed(fetch.Name)
	if err != nil {
		return 0, err
	}
	defer c.portal.advanceUnder(r.call.Cancel)()
	next, step, steps := c.position+fetch.Count, int64(1), int64(1)
	switch {
	case fetch.Origin == plan.Absolute && fetch.Count < 0:
		err = c.readTo(math.MaxInt64, false)
		next = c.count() + 1 + fetch.Count
		c.position = max(c.position, c.forgotten)
	case fetch.Origin == plan.Absolute:
		next = fetch.Count
	case fetch.Origin == plan.Stepwise && fetch.Count > 0:
		next, steps = c.position+1, fetch.Count
	case fetch.Origin == plan.Stepwise && fetch.Count < 0:
		next, step, steps = c.position-1, -1, -fetch.Count
	}
	for ; err == nil && count < steps; next += step {
		row, err := c.moveTo(next)
		if row == nil {
			return count, err
		} else if count++; !fetch.Move {
			if err := r.Row(row); err != nil {
				return count, err
			}
		}
	}
	return count, err
}

func (s *Session) closeCursor(name string) error {
	if name != "" && s.portals[name] == nil {
		return sqlerr.New(sqlerr.InvalidCursorName, "cursor \"%s\" does not exist", name)
	}
	for other, p := range s.portals {
		if other == name || name == "" && p.cursor != nil {
			s.ClosePortal(other)
		}
	}
	return nil
}

// holdCursors reads to their ends the cursors that are to outlive the transaction, and
// returns them.
func (s *Session) holdCursors() (holding []*Portal, err error) {
	for _, p := range s.portals {
		if p.cursor != nil && p.cursor.Hold && p.depth != held {
			defer p.advanceUnder(s.ctx)()
			if err := p.cursor.readTo(math.MaxInt64, true); err != nil {
				return nil, err
			}
			holding = append(holding, p)
		}
	}
	return holding, nil
}
