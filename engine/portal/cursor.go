package portal

import (
	"context"
	"math"
	"slices"
	"time"

	"github.com/eddydb/eddy/engine/prepared"
	"github.com/eddydb/eddy/executor/spill"
	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
)

// MaxCursorHistory bounds the rows that a cursor keeps for going back, unless it is
// declared SCROLL. Past it, the cursor only goes forward.
const MaxCursorHistory = 16 << 20

// rowOverhead is what a row counts towards MaxCursorHistory beyond its values.
const rowOverhead = 24

// Declaration is what is known of a cursor once its query has its locks and its snapshot.
type Declaration struct {
	*plan.Cursor
	// Seq is the last commit that it sees.
	Seq int64
	// Moves is the mark from which the transaction follows the rows whose keys it changes.
	Moves int
	// SQL and Created are for pg_cursors.
	SQL     string
	Created time.Time
}

// Cursor is the part of a portal that DECLARE adds: a position among its rows.
type Cursor struct {
	Declaration
	// Pinned is set while a loop of PL/pgSQL goes through it. Nothing else can then close it, and it outlives a COMMIT in the loop.
	Pinned bool
	portal *Portal

	// rows holds those read so far, except for the first forgotten. size is the bytes of all.
	rows      spill.Rows
	forgotten int64
	size      int
	ended     bool
	// position is that of the current row, from 1. It may also be just before or after all rows.
	position    int64
	forwardOnly bool
}

// Declare makes a cursor of a query. The execution must emit a nil row as soon as it has started; declared is called then.
func (s *Set) Declare(ctx context.Context, statement *prepared.Statement, query Execution, depth int, declared func() Declaration) error {
	p := &Portal{Statement: statement, Execution: query, Started: true, rows: startCoroutine(query)}
	defer p.rows.cancelWith(ctx)()
	if _, started := p.rows.next(); !started {
		return p.rows.err
	}
	return s.addCursor(p, declared(), spill.NewRows(s.Space), depth)
}

// DeclareRows makes a cursor of a result that is already whole, and takes ownership of that.
func (s *Set) DeclareRows(d Declaration, rows spill.Rows, depth int) error {
	p := &Portal{Statement: &prepared.Statement{}, Started: true, rows: endedCoroutine()}
	return s.addCursor(p, d, rows, depth)
}

func (s *Set) addCursor(p *Portal, d Declaration, rows spill.Rows, depth int) error {
	p.cursor = &Cursor{Declaration: d, portal: p, rows: rows, ended: p.Execution == nil, forwardOnly: d.NoScroll}
	p.Columns = d.Columns
	p.Binary = slices.Repeat([]bool{d.Binary}, len(d.Columns))
	err := s.CheckFree(d.Name) // again, since its query may have called a routine that has taken the name
	if err == nil {
		err = s.Add(d.Name, p, depth)
	}
	if err != nil {
		p.release()
	}
	return err
}

// Cursor returns a cursor.
func (s *Set) Cursor(name string) (*Cursor, error) {
	p := s.byName[name]
	if p == nil {
		return nil, errNoCursor(name)
	}
	if p.cursor == nil {
		return nil, sqlerr.Unsupported("FETCH from a portal that was not made by DECLARE")
	}
	if p.running {
		return nil, sqlerr.New(sqlerr.ObjectNotInPrerequisiteState, "portal \"%s\" cannot be run", name)
	}
	return p.cursor, nil
}

func errNoCursor(name string) error {
	return sqlerr.New(sqlerr.InvalidCursorName, "cursor \"%s\" does not exist", name)
}

// Fetch carries out a FETCH or a MOVE, and returns the number of rows that it has passed.
func (c *Cursor) Fetch(ctx context.Context, fetch *plan.FetchCursor, emit func([]types.Value) error) (count int64, err error) {
	defer c.portal.rows.cancelWith(ctx)()
	defer c.portal.run()()
	next, step, steps, err := c.route(fetch)
	if err != nil {
		return 0, err
	}
	for ; count < steps; next += step {
		row, err := c.moveTo(next)
		if row == nil {
			return count, err
		}
		count++
		if fetch.Move {
			continue
		}
		if err := emit(row); err != nil {
			return count, err
		}
	}
	return count, nil
}

// route returns the first position that a fetch visits, its direction, and how many positions it visits.
func (c *Cursor) route(fetch *plan.FetchCursor) (first, step, steps int64, err error) {
	switch {
	case fetch.Origin == plan.Absolute && fetch.Count < 0:
		err = c.readTo(math.MaxInt64, false)
		c.position = max(c.position, c.forgotten)
		return c.count() + 1 + fetch.Count, 1, 1, err
	case fetch.Origin == plan.Absolute:
		return fetch.Count, 1, 1, nil
	case fetch.Origin == plan.Stepwise && fetch.Count > 0:
		return c.position + 1, 1, fetch.Count, nil
	case fetch.Origin == plan.Stepwise && fetch.Count < 0:
		return c.position - 1, -1, -fetch.Count, nil
	}
	return c.position + fetch.Count, 1, 1, nil
}

// count returns the number of rows read so far.
func (c *Cursor) count() int64 { return c.forgotten + int64(c.rows.Len()) }

// readTo reads rows until it has the one at a position, or there are no more. With
// keep, it does not give up any that are ahead.
func (c *Cursor) readTo(position int64, keep bool) error {
	source := c.portal.rows
	if !c.ended && c.count() == 0 && position > 0 { // the query is about to take its working memory
		if err := c.portal.memory.Grow(suspendedSize); err != nil {
			c.fail(err)
		}
	}
	for !c.ended && c.count() < position {
		row, more := source.next()
		if !more {
			c.ended = true
			break
		}
		if !c.Scroll && c.size > MaxCursorHistory {
			c.forwardOnly = true
		}
		if c.forwardOnly && !keep {
			c.forgotten = c.count()
			c.rows.Reset()
		}
		c.size += rowOverhead + spill.Footprint(row)
		if err := c.rows.Append(row); err != nil {
			c.fail(err)
		}
	}
	return source.err
}

// readAll reads the rest of the rows, so that the cursor needs its transaction no longer.
func (c *Cursor) readAll(ctx context.Context) error {
	defer c.portal.rows.cancelWith(ctx)()
	defer c.portal.run()()
	return c.readTo(math.MaxInt64, true)
}

func (c *Cursor) fail(err error) {
	c.portal.rows.err = err
	c.ended = true
}

// moveTo returns the row at a position, or nil if that is beyond either end.
func (c *Cursor) moveTo(position int64) ([]types.Value, error) {
	if c.forwardOnly && position <= c.position && c.position > 0 {
		return nil, sqlerr.New(sqlerr.ObjectNotInPrerequisiteState, "cursor can only scan forward").
			WithHint("Declare it with SCROLL option to enable backward scan.")
	}
	if err := c.readTo(position, false); err != nil {
		return nil, err
	}
	c.position = max(0, min(position, c.count()+1))
	if c.position == 0 || c.position > c.count() {
		return nil, nil
	}
	row := c.current()
	if row == nil { // it has no columns
		return []types.Value{}, nil
	}
	return row[:len(c.Columns)], nil
}

func (c *Cursor) current() []types.Value { return c.rows.At(int(c.position - 1 - c.forgotten)) }

// CurrentKey returns, for WHERE CURRENT OF, the key under which the cursor has read its current row of a table.
func (c *Cursor) CurrentKey(table *schema.Table) (string, error) {
	unfit := func(format string, args ...any) (string, error) {
		return "", sqlerr.New(sqlerr.InvalidCursorState, "cursor \"%s\" "+format, append([]any{c.Name}, args...)...)
	}
	i := slices.Index(c.Tables, table.ID)
	switch {
	case c.portal.depth == held:
		return unfit("is held from a previous transaction")
	case i < 0 && c.Locks:
		return unfit("does not have a FOR UPDATE/SHARE reference to table \"%s\"", table.Name.Name)
	case i < 0:
		return unfit("is not a simply updatable scan of table \"%s\"", table.Name.Name)
	case slices.Contains(c.Tables[i+1:], table.ID):
		return unfit("has multiple FOR UPDATE/SHARE references to table \"%s\"", table.Name.Name)
	case c.position <= c.forgotten || c.position > c.count():
		return unfit("is not positioned on a row")
	}
	return c.current()[len(c.Columns)+i].Str(), nil
}
