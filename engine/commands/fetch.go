package commands

import (
	"errors"
	"slices"
	"time"

	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/sql/parser"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
	"github.com/eddydb/eddy/subscriptions/live"
)

// MaxFetch is the default and the highest LIMIT of a fetch.
const MaxFetch = 1000

func fetch(c *Call, statement *plan.Fetch) (count int64, err error) {
	shape, err := shapeOf(c, statement)
	if err != nil {
		return 0, err
	}
	f := newFetcher(c, shape, func(row []types.Value) error {
		count++
		return c.Output.Row(row)
	})
	if err := c.Output.Describe(f.columns); err != nil {
		return 0, err
	}
	a := &arguments{call: c}
	id, group := a.target(statement.Target)
	request := live.Request{
		After:    a.atLeast("AFTER", statement.After, 0, 0),
		HasAfter: statement.After != nil,
		Limit:    int(min(MaxFetch, a.atLeast("LIMIT", statement.Limit, 1, MaxFetch))),
		Wait:     a.duration("WAIT", statement.Wait, 0, 0),
		Idle:     c.Output.AwaitChanges,
	}
	switch {
	case a.err != nil:
		err = a.err
	case statement.Group != nil:
		err = f.fetchGroup(group, request)
	default:
		err = f.fetchOne(id, request)
	}
	return count, err
}

// fetcher turns diffs and events into rows. It consumes each only as it emits it.
type fetcher struct {
	resultShape
	call    *Call
	columns []plan.ResultColumn
	emit    func([]types.Value) error
}

func newFetcher(c *Call, shape resultShape, emit func([]types.Value) error) *fetcher {
	return &fetcher{resultShape: shape, call: c, columns: shape.columns(), emit: emit}
}

func (f *fetcher) fetchOne(id int64, request live.Request) error {
	c := f.call
	if f.form == parser.FormChanges {
		return c.Subscriptions.FetchEvents(c.ctx(), c.Tx.Tx, c.owner(), id, request, f.emit)
	}
	diffs, err := c.Subscriptions.Fetch(c.ctx(), c.Tx.Tx, c.owner(), id, request)
	if err != nil {
		return err
	}
	return f.sendDiffs(diffs)
}

func (f *fetcher) fetchGroup(group string, request live.Request) error {
	c := f.call
	diffs, err := c.Subscriptions.FetchGroup(c.ctx(), c.owner(), group, request)
	if err != nil {
		return err
	}
	return f.sendDiffs(diffs)
}

// errOvertaken ends a fetch whose remaining diffs are no longer its own to send.
var errOvertaken = errors.New("another fetch has consumed the diff")

func (f *fetcher) sendDiffs(diffs []live.Diff) error {
	send := f.sendDiff
	if f.form == parser.FormRows {
		send = f.sendRows
	}
	for i := range diffs {
		err := send(&diffs[i])
		if errors.Is(err, errOvertaken) {
			return nil
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (f *fetcher) sendDiff(d *live.Diff) error {
	zone, err := f.zoneOf(d.Spec)
	if err != nil {
		return err
	}
	reserved, err := f.call.Subscriptions.Reserve(f.call.ctx(), d.TextSize())
	if err != nil {
		return err
	}
	defer reserved.Release()
	added, removed := d.JSON(zone)
	values := make([]types.Value, 0, len(f.columns))
	values = append(values, types.NewInt(d.ID), types.NewInt(d.Seq), types.NewString(string(d.Kind)))
	values = append(values, types.NewString(added), types.NewString(removed))
	if f.group {
		values = append(values, errorValue(d.Err))
	}
	if f.form == parser.FormPositions {
		switch {
		case d.Query.Positions:
			addedAt, removedAt := d.PositionsJSON()
			values = append(values, types.NewString(addedAt), types.NewString(removedAt))
		case f.group:
			values = append(values, types.Null, types.Null)
		default:
			return sqlerr.New(sqlerr.WrongObjectType, "subscription %d has no positions", d.ID).
				WithHint("Make it with SUBSCRIBE (positions = on).")
		}
	}
	if !d.Consume() {
		return errOvertaken
	}
	return f.emit(values)
}

func errorValue(err error) types.Value {
	if err == nil {
		return types.Null
	}
	return types.NewString(string(sqlerr.From(err).Code) + ": " + err.Error())
}

func (f *fetcher) zoneOf(spec *live.Spec) (*time.Location, error) {
	if spec.Query.TimeZone == f.call.Settings.Zone.String() {
		return f.call.Settings.Zone, nil
	}
	zone, _, err := types.LoadZone(spec.Query.TimeZone)
	return zone, err
}

// sendRows sends a diff in the form of AS ROWS. A position is an index in the result as the rows before have left it.
func (f *fetcher) sendRows(d *live.Diff) error {
	sameType := func(a, b plan.ResultColumn) bool { return a.Type == b.Type }
	if !slices.EqualFunc(rowColumns(&d.Query), f.columns, sameType) {
		return sqlerr.New(sqlerr.DatatypeMismatch, "subscription %d was redefined during the fetch", d.ID)
	}
	values := make([]types.Value, len(f.columns))
	lead := len(f.columns) - len(d.Query.Columns)
	values[0] = types.NewInt(d.Seq)
	send := func(op string, rows []live.Row, position func(i int) int) error {
		values[1] = types.NewString(op)
		for i, row := range rows {
			if d.Query.Positions && position != nil {
				values[2] = types.NewInt(int64(position(i)))
			}
			row.Values(values[:lead])
			if !d.ConsumeRow() {
				return errOvertaken
			}
			if err := f.emit(values); err != nil {
				return err
			}
		}
		return nil
	}
	if d.Kind != live.KindDiff {
		if err := send("reset", []live.Row{""}, nil); err != nil {
			return err
		}
	}
	if err := send("remove", d.Removed, func(i int) int { return d.RemovedAt[i] - i }); err != nil {
		return err
	}
	return send("add", d.Added, d.AddedAt)
}
