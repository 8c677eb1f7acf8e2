package engine

import (
	"slices"

	"github.com/eddydb/eddy/engine/portal"
	"github.com/eddydb/eddy/engine/prepared"
	"github.com/eddydb/eddy/engine/txn"
	"github.com/eddydb/eddy/executor"
	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/sql/functions"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/types"
)

// declare starts a DECLARE's query in a frame of its own, and stops it once it has its locks and its snapshot.
func declare(f *frame, cursor *plan.Cursor) error {
	s := f.session
	if !cursor.Hold && f.isAlone() {
		return txn.ErrNeedsBlock("DECLARE CURSOR")
	}
	if err := s.Portals.CheckFree(cursor.Name); err != nil {
		return err
	}
	statement := &prepared.Statement{Parsed: f.request.Statement, Params: f.request.Params, ParamDomains: f.request.ParamDomains}
	query := s.newFrame(f.call.Cancel, withArguments(statement, f.arguments), s.client)
	query.program = f.program
	if f.inRoutine {
		query.arguments = slices.Clone(f.arguments) // which are the body's variables
		query.request.Body = f.request.Body
		query.request.Transitions = f.request.Transitions
		query.call.Transitions = f.call.Transitions
	}
	return openCursor(query, statement, cursor.Name, f.request.Statement.Text)
}

// openCursor runs the frame of a plan.DeclareCursor up to its first row.
func openCursor(query *frame, statement *prepared.Statement, name, sql string) error {
	query.isCursor = true
	return query.session.Portals.Declare(query.call.Cancel, statement, query, query.tx.Depth(), func() portal.Declaration {
		declared := query.program.Statement.(*plan.DeclareCursor) // it may have been planned again
		d := portal.Declaration{Cursor: new(*declared.Cursor), Seq: query.execution.Seq(), SQL: sql, Created: query.call.StatementTime}
		d.Name = name
		if d.Tables != nil {
			d.Moves = query.tx.TrackMoves()
		}
		return d
	})
}

// cursorColumns returns the columns of a FETCH, or nil for a MOVE or a cursor that does not exist.
func cursorColumns(s *Session, statement *plan.FetchCursor) []plan.ResultColumn {
	p := s.Portals.Find(statement.Name)
	if p == nil || statement.Move {
		return nil
	}
	return p.Columns
}

func fetchCursor(f *frame, statement *plan.FetchCursor) (int64, error) {
	s := f.session
	cursor, err := s.Portals.Cursor(statement.Name)
	if err != nil {
		return 0, err
	}
	f.binary = s.Portals.Find(statement.Name).Binary
	if err := f.Describe(cursorColumns(s, statement)); err != nil {
		return 0, err
	}
	return cursor.Fetch(f.call.Cancel, statement, f.emit)
}

// CurrentRow returns the present key of the row that a cursor stands on, or NULL if that has been deleted.
func (h host) CurrentRow(name string, table *schema.Table) (types.Value, error) {
	s := h.frame.session
	cursor, err := s.Portals.Cursor(name)
	if err != nil {
		return types.Null, err
	}
	key, err := cursor.CurrentKey(table)
	if err != nil {
		return types.Null, err
	}
	// Nothing records where other transactions have moved a row that the cursor has not locked.
	store := s.engine.Store
	if !cursor.Locks && store.Activity(table.ID).Rekeyed > cursor.Seq && store.MayHaveChanged([]byte(key), cursor.Seq) {
		return types.Null, executor.ErrRowMoved
	}
	return types.NullIfEmpty(h.frame.tx.FollowRow(key, cursor.Moves)), nil
}

func (h host) Cursors() []functions.Cursor { return h.frame.session.Portals.Listing() }
