package session

import (
	"errors"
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
	positionColumns = []plan.ResultColumn{column("added_positions", types.JSON), column("removed_positions", types.JSON)}
	errorColumn     = column("error", types.Text)
	changeColumns   = func() (columns []plan.ResultColumn) {
		for _, c := range schema.Changes.Columns {
			columns = append(columns, column(c.Name, c.Type.Type))
		}
		return columns
	}()
)

// answer is the shape of a fetch's rows.
type answer struct {
	form parser.FetchForm
	// group adds the column for errors.
	group bool
	// query is set in the form of AS ROWS.
	query *live.Query
}

// naturalForm is the form in which a subscription answers a fetch that names none.
func naturalForm(d *subscriptions.Definition) parser.FetchForm {
	switch {
	case d.RowLevel():
		return parser.FormChanges
	case d.Query.Positions:
		return parser.FormPositions
	}
	return parser.FormDiffs
}

func (r *run) answerTo(statement *plan.Fetch) (answer, error) {
	if statement.Form != parser.FormDefault && statement.Form != parser.FormRows {
		return answer{form: statement.Form, group: statement.Group != nil}, nil
	}
	d, err := r.Subscriptions.Definition(r.tx.Tx, r.owner(), statement.ID.Value.Int())
	switch {
	case err != nil:
		return answer{}, err
	case statement.Form == parser.FormDefault:
		return answer{form: naturalForm(d)}, nil
	case d.RowLevel():
		return answer{}, subscriptions.ErrWrongKind(d.ID, true)
	}
	return answer{form: parser.FormRows, query: &d.Query}, nil
}

func (a answer) columns() []plan.ResultColumn {
	switch a.form {
	case parser.FormChanges:
		return changeColumns
	case parser.FormRows:
		return rowColumns(a.query)
	}
	columns := slices.Clip(diffColumns)
	if a.group {
		columns = append(columns, errorColumn)
	}
	if a.form == parser.FormPositions {
		columns = append(columns, positionColumns...)
	}
	return columns
}

// rowColumns returns the columns of AS ROWS.
func rowColumns(query *live.Query) []plan.ResultColumn {
	columns := []plan.ResultColumn{column("eddy_seq", types.Int8), column("eddy_op", types.Text)}
	if query.Positions {
		columns = append(columns, column("eddy_position", types.Int8))
	}
	for _, c := range query.Columns {
		columns = append(columns, column(c.Name, c.Type.Type))
	}
	return columns
}

func (r *run) fetchColumns(statement *plan.Fetch) (_ []plan.ResultColumn, err error) {
	if r.answer, err = r.answerTo(statement); err != nil {
		return nil, err
	}
	return r.answer.columns(), nil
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
	case r.answer.form == parser.FormChanges:
		err = r.fetchEvents(id, request, emit)
	default:
		err = r.fetchDiffs(id, request, emit)
	}
	return count, err
}

func (r *run) fetchEvents(id int64, request live.Request, emit func([]types.Value) error) error {
	return r.Subscriptions.FetchEvents(r.call.Cancel, r.tx.Tx, r.owner(), id, request, emit)
}

func (r *run) fetchDiffs(id int64, request live.Request, emit func([]types.Value) error) error {
	diffs, err := r.Subscriptions.Fetch(r.call.Cancel, r.tx.Tx, r.owner(), id, request)
	if err != nil {
		return err
	}
	return r.sendDiffs(diffs, emit)
}

// errOvertaken ends a fetch whose remaining diffs are no longer its own to send.
var errOvertaken = errors.New("another fetch has consumed the diff")

func (r *run) sendDiffs(diffs []live.Diff, emit func([]types.Value) error) error {
	send := r.sendDiff
	if r.answer.form == parser.FormRows {
		send = r.sendRows
	}
	for i := range diffs {
		err := send(&diffs[i], emit)
		if errors.Is(err, errOvertaken) {
			return nil
		} else if err != nil {
			return err
		}
	}
	return nil
}

func (r *run) sendDiff(d *live.Diff, emit func([]types.Value) error) error {
	zone, err := r.zoneOf(d.Spec)
	if err != nil {
		return err
	}
	added, removed := d.JSON(zone)
	values := make([]types.Value, 0, len(r.columns))
	values = append(values, types.NewInt(d.ID), types.NewInt(d.Seq), types.NewString(string(d.Kind)))
	values = append(values, types.NewString(added), types.NewString(removed))
	if r.answer.group {
		values = append(values, errorValue(d.Err))
	}
	if r.answer.form == parser.FormPositions {
		switch {
		case d.Query.Positions:
			addedAt, removedAt := d.PositionsJSON()
			values = append(values, types.NewString(addedAt), types.NewString(removedAt))
		case r.answer.group:
			values = append(values, types.Null, types.Null)
		default:
			return sqlerr.New(sqlerr.WrongObjectType, "subscription %d has no positions", d.ID).
				WithHint("Make it with SUBSCRIBE (positions = on).")
		}
	}
	if !d.Consume() {
		return errOvertaken
	}
	return emit(values)
}

func errorValue(err error) types.Value {
	if err == nil {
		return types.Null
	}
	return types.NewString(string(sqlerr.From(err).Code) + ": " + err.Error())
}

func (r *run) zoneOf(spec *live.Spec) (*time.Location, error) {
	if spec.Query.TimeZone == r.settings.Zone.String() {
		return r.settings.Zone, nil
	}
	zone, _, err := types.LoadZone(spec.Query.TimeZone)
	return zone, err
}

// sendRows sends a diff in the form of AS ROWS. A position is an index in the result as the rows before have left it.
func (r *run) sendRows(d *live.Diff, emit func([]types.Value) error) error {
	sameType := func(a, b plan.ResultColumn) bool { return a.Type == b.Type }
	if !slices.EqualFunc(rowColumns(&d.Query), r.columns, sameType) {
		return sqlerr.New(sqlerr.DatatypeMismatch, "subscription %d was redefined during the fetch", d.ID)
	}
	values := make([]types.Value, len(r.columns))
	lead := len(r.columns) - len(d.Query.Columns)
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
			if err := emit(values); err != nil {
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
