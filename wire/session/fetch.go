package session

import (
	"slices"
	"time"

	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/sql/parser"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
	"github.com/eddydb/eddy/subscriptions"
	"github.com/eddydb/eddy/subscriptions/live"
)

// MaxFetch is the default and the highest LIMIT of a fetch.
const MaxFetch = 1000

var (
	column      = plan.NewResultColumn
	diffColumns = []plan.ResultColumn{
		column("subscription_id", types.Int8), column("seq", types.Int8), column("kind", types.Text),
		column("added_rows", types.JSON), column("removed_rows", types.JSON),
	}
	groupColumns  = append(slices.Clip(diffColumns), column("error", types.Text))
	changeColumns = func() (columns []plan.ResultColumn) {
		for _, c := range schema.Changes.Columns {
			columns = append(columns, column(c.Name, c.Type.Type))
		}
		return columns
	}()
)

// formOf returns the form in which a fetch answers, and the subscription if that depends on it.
func (r *run) formOf(statement *plan.Fetch) (parser.FetchForm, *subscriptions.Definition, error) {
	if statement.Form == parser.FormDiffs || statement.Form == parser.FormChanges {
		return statement.Form, nil, nil
	}
	d, err := r.Subscriptions.Definition(r.tx.Tx, r.owner(), statement.ID.Value.Int())
	switch {
	case err != nil:
		return 0, nil, err
	case d.RowLevel() && statement.Form == parser.FormRows:
		return 0, nil, subscriptions.ErrWrongKind(d.ID, true)
	case d.RowLevel():
		return parser.FormChanges, d, nil
	}
	return max(statement.Form, parser.FormDiffs), d, nil
}

func (r *run) fetchColumns(statement *plan.Fetch) (_ []plan.ResultColumn, err error) {
	var d *subscriptions.Definition
	switch r.form, d, err = r.formOf(statement); {
	case err != nil:
		return nil, err
	case statement.Group != nil:
		return groupColumns, nil
	case r.form == parser.FormDiffs:
		return diffColumns, nil
	case r.form == parser.FormChanges:
		return changeColumns, nil
	}
	columns := []plan.ResultColumn{column("eddy_seq", types.Int8), column("eddy_op", types.Text)}
	for _, c := range d.Query.Columns {
		columns = append(columns, column(c.Name, c.Type.Type))
	}
	return columns, nil
}

func (r *run) fetch(statement *plan.Fetch) (count int64, err error) {
	a := &arguments{run: r}
	id, group := a.integer("the subscription id", statement.ID, 0), a.name("the group's name", statement.Group)
	request := live.Request{
		After: a.atLeast("AFTER", statement.After, 0, 0), HasAfter: statement.After != nil,
		Limit: int(min(MaxFetch, a.atLeast("LIMIT", statement.Limit, 1, MaxFetch))),
		Wait:  a.duration("WAIT", statement.Wait, 0, 0),
		Idle:  r.awaitDiffs,
	}
	emit := func(values []types.Value) error {
		count++
		return r.Row(values)
	}
	switch {
	case a.err != nil:
		err = a.err
	case statement.Group != nil:
		var diffs []live.Diff
		if diffs, err = r.Subscriptions.FetchGroup(r.call.Cancel, r.owner(), group, request); err == nil {
			err = r.sendDiffs(diffs, emit)
		}
	case r.form == parser.FormChanges:
		err = r.fetchEvents(id, request, emit)
	default:
		err = r.fetchDiffs(id, request, emit)
	}
	return count, err
}

func (r *run) fetchEvents(id int64, request live.Request, emit func([]types.Value) error) error {
	rows, err := r.Subscriptions.FetchEvents(r.call.Cancel, r.tx.Tx, r.owner(), id, request)
	for i := 0; err == nil && i < len(rows); i++ {
		err = emit(rows[i])
	}
	return err
}

func (r *run) fetchDiffs(id int64, request live.Request, emit func([]types.Value) error) error {
	diffs, err := r.Subscriptions.Fetch(r.call.Cancel, r.tx.Tx, r.owner(), id, request)
	if err != nil {
		return err
	}
	return r.sendDiffs(diffs, emit)
}

func (r *run) sendDiffs(diffs []live.Diff, emit func([]types.Value) error) (err error) {
	send := r.sendDiff
	if r.form == parser.FormRows {
		send = r.sendRows
	}
	for i := 0; err == nil && i < len(diffs); i++ {
		err = send(diffs[i], emit)
	}
	return err
}

func (r *run) sendDiff(d live.Diff, emit func([]types.Value) error) error {
	zone, err := r.zoneOf(d.Spec)
	if err != nil {
		return err
	}
	added, removed := d.JSON(zone)
	values := []types.Value{
		types.NewInt(d.ID), types.NewInt(d.Seq), types.NewString(string(d.Kind)),
		types.NewString(added), types.NewString(removed), types.Null,
	}
	if d.Err != nil {
		values[5] = types.NewString(string(sqlerr.From(d.Err).Code) + ": " + d.Err.Error())
	}
	return emit(values[:len(r.columns)])
}

func (r *run) zoneOf(spec *live.Spec) (*time.Location, error) {
	if spec.Query.TimeZone == r.settings.Zone.String() {
		return r.settings.Zone, nil
	}
	zone, _, err := types.LoadZone(spec.Query.TimeZone)
	return zone, err
}

// sendRows sends a diff in the form of AS ROWS.
func (r *run) sendRows(d live.Diff, emit func([]types.Value) error) error {
	if !slices.EqualFunc(d.Query.Columns, r.columns[2:], func(a live.Column, b plan.ResultColumn) bool { return a.Type.Type == b.Type }) {
		return sqlerr.New(sqlerr.DatatypeMismatch, "subscription %d was redefined during the fetch", d.ID)
	}
	values := make([]types.Value, len(r.columns))
	values[0] = types.NewInt(d.Seq)
	send := func(op string, rows []live.Row) (err error) {
		values[1] = types.NewString(op)
		for i := 0; err == nil && i < len(rows); i++ {
			rows[i].Values(values[:2])
			err = emit(values)
		}
		return err
	}
	op, removed := "remove", d.Removed
	if d.Kind != live.KindDiff {
		op, removed = "reset", []live.Row{""}
	}
	if err := send(op, removed); err != nil {
		return err
	}
	return send("add", d.Added)
}
