package session

import (
	"slices"

	"github.com/eddydb/eddy/executor"
	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
)

func (h host) CurrentRow(name string, table *schema.Table) (types.Value, error) {
	c, err := h.cursorNamed(name)
	if err != nil {
		return types.Null, err
	}
	unfit := func(format string, args ...any) (types.Value, error) {
		return types.Null, sqlerr.New(sqlerr.InvalidCursorState, "cursor \"%s\" "+format, append([]any{name}, args...)...)
	}
	switch i := slices.Index(c.Tables, table.ID); {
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
	default:
		return h.follow(c, table, c.rows[c.position-1-c.forgotten][len(c.Columns)+i].Str())
	}
}

// follow returns the present key of the row that a cursor has read under a key, or NULL if it has been deleted.
func (h host) follow(c *cursor, table *schema.Table, key string) (types.Value, error) {
	// Nothing records where other transactions have moved a row that the cursor has not locked.
	if !c.Locks && h.Store.Activity(table.ID).Rekeyed > c.seq && h.Store.MayHaveChanged([]byte(key), c.seq) {
		return types.Null, executor.ErrRowMoved
	}
	return types.NullIfEmpty(h.tx.FollowRow(key, c.moves)), nil
}

// checkNotInUse refuses to alter, empty or drop a table that a portal reads, or whose rows have yet to be checked.
func (r *run) checkNotInUse(define *plan.Define) error {
	for _, table := range define.Idle {
		for _, p := range r.portals {
			if p.reads(table) {
				return sqlerr.New(sqlerr.ObjectInUse, "cannot %s \"%s\" because it is being used by active queries in this session", define.Verb, table.Name.Name)
			}
		}
		if r.tx.HasDeferred(table.ID) {
			return sqlerr.New(sqlerr.ObjectInUse, "cannot %s \"%s\" because it has pending trigger events", define.Verb, table.Name.Name)
		}
	}
	return nil
}

// reads reports whether a portal is a cursor, or an unfinished query, over a table.
func (p *Portal) reads(table *schema.Table) bool {
	if p.run == nil || p.depth == held || p.cursor == nil && !p.run.execution.IsOpen() {
		return false
	}
	return slices.ContainsFunc(p.run.program.Locks, func(l plan.TableLock) bool { return l.Table == table.ID })
}
