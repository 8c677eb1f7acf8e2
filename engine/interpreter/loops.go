package interpreter

import (
	"errors"

	"github.com/eddydb/eddy/engine/spi"
	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/sql/plpgsql"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
)

// iterate runs a loop's body once. Unless the loop is to go on, ended is how the whole of it ends.
func (r *run) iterate(loop *plpgsql.Loop) (goesOn bool, ended outcome, err error) {
	if err := r.call.Poll(); err != nil {
		return false, proceeds, err
	}
	ended, err = r.executeAll(loop.Body)
	switch {
	case err != nil:
		return false, proceeds, err
	case ended == proceeds:
		return true, proceeds, nil
	case ended != returns && r.leaving == loop.Scope:
		return ended == continues, proceeds, nil
	}
	return false, ended, nil
}

func (r *run) while(loop *plpgsql.While) (outcome, error) {
	for {
		if loop.Condition != nil {
			if holds, err := r.holds(loop.Condition); !holds {
				return proceeds, err
			}
		}
		if goesOn, ended, err := r.iterate(&loop.Loop); !goesOn {
			return ended, err
		}
	}
}

func (r *run) forRange(loop *plpgsql.ForRange) (ended outcome, err error) {
	from, to, step, err := r.bounds(loop)
	if err != nil {
		return proceeds, err
	}
	steps := int64(0)
	for i, goesOn := from, true; goesOn && (to-i)*step >= 0; i += step {
		steps++
		r.call.Values[loop.Variable.Slot] = types.NewInt(i)
		goesOn, ended, err = r.iterate(&loop.Loop)
	}
	return ended, r.endLoop(steps > 0, err)
}

// bounds evaluates those of a loop. The step is negative for REVERSE.
func (r *run) bounds(loop *plpgsql.ForRange) (from, to, step int64, err error) {
	from, err = r.number(loop.From, "lower bound of FOR loop cannot be null")
	if err != nil {
		return 0, 0, 0, err
	}
	to, err = r.number(loop.To, "upper bound of FOR loop cannot be null")
	if err != nil {
		return 0, 0, 0, err
	}
	step = 1
	if loop.Step != nil {
		step, err = r.number(loop.Step, "BY value of FOR loop cannot be null")
	}
	if err == nil && step <= 0 {
		err = sqlerr.New(sqlerr.InvalidParameterValue, "BY value of FOR loop must be greater than zero")
	}
	if loop.Reverse {
		step = -step
	}
	return from, to, step, err
}

// endLoop sets FOUND, unless the loop has failed.
func (r *run) endLoop(found bool, err error) error {
	if err == nil {
		r.setFound(found)
	}
	return err
}

// rowLoop is a loop over rows that is in progress.
type rowLoop struct {
	*plpgsql.Loop
	targets []plpgsql.Target
	ended   outcome
	found   bool
}

// visit runs a loop's body for a row. It returns spi.ErrStop if that ends the loop.
func (r *run) visit(loop *rowLoop, row []types.Value, rowType *types.Type) (err error) {
	loop.found = true
	if err := r.assignRow(loop.targets, row, rowType); err != nil {
		return r.call.Trace(err)
	}
	var goesOn bool
	goesOn, loop.ended, err = r.iterate(loop.Loop)
	if !goesOn && err == nil {
		return spi.ErrStop
	}
	return err
}

// endRows follows the last row. As in PostgreSQL, a loop without any leaves a row of NULLs in its targets.
func (r *run) endRows(loop *rowLoop, rowType *types.Type) (outcome, error) {
	r.setFound(loop.found)
	if !loop.found {
		return proceeds, r.assignRow(loop.targets, nil, rowType)
	}
	return loop.ended, nil
}

func (r *run) forQuery(statement *plpgsql.ForQuery) (outcome, error) {
	var cursor *plan.Cursor
	if statement.MayCommit { // only a cursor can outlive its transaction
		cursor = &plan.Cursor{NoScroll: true}
	}
	q, err := r.prepareQuery(statement.Query, cursor)
	if err != nil {
		return proceeds, err
	}
	loop := &rowLoop{Loop: &statement.Loop, targets: statement.Targets}
	if _, isCursor := q.Program.Statement.(*plan.DeclareCursor); isCursor && cursor != nil {
		name := r.call.Host().Portals().NewName()
		if err := r.call.OpenCursor(name, q); err != nil {
			return proceeds, err
		}
		return r.overCursor(loop, name)
	}
	err = r.call.Iterate(q, func(row []types.Value) error {
		rowType, err := q.RowType()
		if err != nil {
			return err
		}
		return r.visit(loop, row, rowType)
	})
	if err != nil {
		return proceeds, err
	}
	if q.Columns == nil {
		return proceeds, spi.ErrNoRows(q)
	}
	rowType, err := q.RowType()
	if err != nil {
		return proceeds, err
	}
	return r.endRows(loop, rowType)
}

func (r *run) forCursor(statement *plpgsql.ForCursor) (outcome, error) {
	slot := statement.Open.Variable.Slot
	unnamed := r.call.Values[slot].IsNull()
	name, err := r.open(&statement.Open)
	if err != nil {
		return proceeds, err
	}
	ended, err := r.overCursor(&rowLoop{Loop: &statement.Loop, targets: []plpgsql.Target{{Variable: statement.Record}}}, name)
	if unnamed {
		r.call.Values[slot] = types.Null
	}
	return ended, err
}

// overCursor runs a loop over the rows of a cursor, and closes that.
func (r *run) overCursor(loop *rowLoop, name string) (outcome, error) {
	portals := r.call.Host().Portals()
	defer portals.Close(name)
	cursor, err := portals.Cursor(name)
	if err != nil {
		return proceeds, err
	}
	cursor.Pinned = true
	rowType, err := r.fetched.Of(cursor.Columns)
	for err == nil {
		var row []types.Value
		row, r.rowCount, err = r.fetchRow(cursor, &plan.FetchCursor{Count: 1})
		if row == nil {
			break
		}
		err = r.visit(loop, row, rowType)
	}
	if err != nil && !errors.Is(err, spi.ErrStop) {
		return proceeds, err
	}
	return r.endRows(loop, rowType)
}

func (r *run) foreach(loop *plpgsql.Foreach) (ended outcome, err error) {
	array, err := r.evaluate(loop.Array)
	if err != nil {
		return proceeds, err
	}
	if err := r.checkForeach(loop, array); err != nil {
		return proceeds, err
	}
	list := array.List()
	dims := list.Dims[len(list.Dims)-loop.Slice:]
	size := 1
	for _, dim := range dims {
		size *= int(dim.Length)
	}
	for i, goesOn := 0, true; goesOn && i < len(list.Items); i += size {
		item := spi.Datum{Value: list.Items[i], Type: array.Type.Element}
		if loop.Slice > 0 {
			item = spi.Datum{Value: types.NewList(types.List{Items: list.Items[i : i+size : i+size], Dims: dims}), Type: array.Type}
		}
		if err := r.assignItem(loop.Targets, item); err != nil {
			return proceeds, err
		}
		goesOn, ended, err = r.iterate(&loop.Loop)
	}
	return ended, r.endLoop(len(list.Items) > 0, err)
}

func (r *run) checkForeach(loop *plpgsql.Foreach, array spi.Datum) error {
	first := loop.Targets[0]
	takesArrays := len(loop.Targets) == 1 && first.Field == "" && first.Type.Element != nil
	switch {
	case array.IsNull():
		return sqlerr.New(sqlerr.NullValueNotAllowed, "FOREACH expression must not be null")
	case array.Type.Element == nil:
		return sqlerr.New(sqlerr.DatatypeMismatch, "FOREACH expression must yield an array, not type %s", array.Type)
	case loop.Slice > len(array.List().Dims):
		const message = "slice dimension (%d) is out of the valid range 0..%d"
		return sqlerr.New(sqlerr.ArraySubscriptError, message, loop.Slice, len(array.List().Dims))
	case loop.Slice > 0 && !takesArrays && first.Field == "":
		return sqlerr.New(sqlerr.DatatypeMismatch, "FOREACH ... SLICE loop variable must be of an array type")
	case loop.Slice == 0 && takesArrays:
		return sqlerr.New(sqlerr.DatatypeMismatch, "FOREACH loop variable must not be of an array type")
	}
	return nil
}

// assignItem gives an array's item to one target, or its fields to several.
func (r *run) assignItem(targets []plpgsql.Target, item spi.Datum) error {
	switch {
	case len(targets) == 1:
		return r.assignTo(targets[0], item)
	case !item.Type.IsRecord():
		return sqlerr.New(sqlerr.DatatypeMismatch, "cannot assign non-composite value to a row variable")
	case item.IsNull():
		return r.assignRow(targets, nil, item.Type)
	}
	return r.assignRow(targets, item.List().Items, item.Type)
}
