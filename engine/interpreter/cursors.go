package interpreter

import (
	"github.com/eddydb/eddy/engine/portal"
	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/sql/plpgsql"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
)

// open carries out an OPEN, and returns the cursor's name.
func (r *run) open(statement *plpgsql.Open) (name string, err error) {
	v := statement.Variable
	portals := r.call.Host().Portals()
	switch value := r.call.Values[v.Slot]; {
	case value.IsNull() && v.Constant:
		return "", errConstant(v)
	case value.IsNull() || value.Str() == "": // which is the name of the protocol's unnamed portal
		name = portals.NewName()
	case portals.Find(value.Str()) != nil:
		return "", sqlerr.New(sqlerr.DuplicateCursor, "cursor \"%s\" already in use", value.Str())
	default:
		name = value.Str()
	}
	for i, argument := range statement.Arguments {
		if err := r.assignFrom(v.Cursor.Parameters[i], argument); err != nil {
			return "", err
		}
	}
	q, err := r.prepareQuery(statement.Query, &plan.Cursor{Scroll: statement.Scroll, NoScroll: statement.NoScroll})
	if err != nil {
		return "", err
	}
	if err := r.call.OpenCursor(name, q); err != nil {
		return "", err
	}
	return name, r.store(v.Slot, types.NewString(name))
}

// cursorName returns the value of a cursor variable.
func (r *run) cursorName(v *plpgsql.Variable) (string, error) {
	value := r.call.Values[v.Slot]
	if value.IsNull() {
		return "", sqlerr.New(sqlerr.NullValueNotAllowed, "cursor variable \"%s\" is null", v.Name)
	}
	return value.Str(), nil
}

// fetch carries out a FETCH or a MOVE.
func (r *run) fetch(statement *plpgsql.Fetch) error {
	name, err := r.cursorName(statement.Variable)
	if err != nil {
		return err
	}
	move, err := r.moveOf(statement)
	if err != nil {
		return err
	}
	cursor, err := r.call.Host().Portals().Cursor(name)
	if err != nil {
		return err
	}
	row, count, err := r.fetchRow(cursor, move)
	if err != nil {
		return err
	}
	r.rowCount = count
	r.setFound(count > 0)
	if move.Move {
		return nil
	}
	rowType, err := r.fetched.Of(cursor.Columns)
	if err != nil {
		return err
	}
	return r.assignRow(statement.Targets, row, rowType)
}

func (r *run) moveOf(statement *plpgsql.Fetch) (move *plan.FetchCursor, err error) {
	move = &plan.FetchCursor{Count: statement.Count, Move: statement.Targets == nil}
	if statement.CountSQL != nil {
		move.Count, err = r.number(statement.CountSQL, "relative or absolute cursor position is null")
	}
	switch statement.Direction {
	case plpgsql.Backward:
		move.Count = -move.Count
	case plpgsql.Absolute:
		move.Origin = plan.Absolute
	case plpgsql.Relative:
		move.Origin = plan.Relative
	}
	return move, err
}

// fetchRow moves a cursor. It returns the last row that it has fetched, or nil, and the number that it has passed.
func (r *run) fetchRow(cursor *portal.Cursor, move *plan.FetchCursor) (row []types.Value, count int64, err error) {
	count, err = cursor.Fetch(r.call.Context.Cancel, move, func(fetched []types.Value) error {
		row = fetched
		return nil
	})
	return row, count, err
}

func (r *run) closeCursor(statement *plpgsql.Close) error {
	name, err := r.cursorName(statement.Variable)
	if err != nil {
		return err
	}
	portals := r.call.Host().Portals()
	if _, err := portals.Cursor(name); err != nil {
		return err
	}
	return portals.CloseCursor(name)
}
