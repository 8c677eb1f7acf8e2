package session

import (
	"time"

	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
	"github.com/eddydb/eddy/subscriptions"
	"github.com/eddydb/eddy/subscriptions/live"
)

// The defaults of SUBSCRIBE's options.
const defaultTTL, defaultTick = time.Hour, time.Second

func (s *Session) owner() live.Owner { return live.Owner{Database: s.database, Role: s.settings.Role} }

func (r *run) subscribe(statement *plan.Subscribe) error {
	d, err := r.definition(statement)
	if err != nil {
		return err
	} else if statement.Explain {
		return r.explainSubscription(statement)
	}
	if err = r.Subscriptions.Subscribe(r.call.Cancel, r.tx.Tx, d); err != nil {
		return err
	} else if statement.Copy {
		return r.stream(d)
	}
	return r.Row([]types.Value{types.NewInt(d.ID)})
}

func (r *run) definition(statement *plan.Subscribe) (*subscriptions.Definition, error) {
	a := &arguments{run: r}
	d := &subscriptions.Definition{Name: a.name("name", statement.Name), Tables: statement.Tables}
	d.Query.Owner, d.Query.TimeZone = r.owner(), r.settings.Zone.String()
	d.Query.Style = live.StyleOf(&r.call.Env)
	d.Format.QuoteNumbers = a.oneOf("numbers", statement.Numbers, "json", "strings") == "strings"
	if !d.RowLevel() || statement.Copy && d.Name == "" { // a stream's must go even if the server crashes
		d.TTL = defaultTTL
	}
	d.TTL = a.duration("ttl", statement.TTL, subscriptions.MinTTL, d.TTL)
	if d.RowLevel() {
		d.Query.Text = subscriptions.DescribeTables(d.Tables)
		if statement.After != nil {
			d.After = new(a.atLeast("AFTER", statement.After, 0, 0))
		}
		return d, a.err
	}
	d.Group = a.name("group", statement.Group)
	d.NoSnapshots = !a.value("snapshot", statement.Snapshot, types.NewBool(true)).Bool()
	format := a.oneOf("format", statement.Format, "arrays", "objects", "text")
	d.Format.Objects = format == "objects"
	d.Format.Text = format == "text"
	d.Query.Positions = a.value("positions", statement.Positions, types.NewBool(false)).Bool()
	if user := r.call.SessionUser.ID; user != d.Query.Role {
		d.Query.SessionRole = user
	}
	d.Query.Tick = a.duration("tick", statement.Tick, subscriptions.MinTick, defaultTick)
	d.Query.Text, d.Query.SearchPath = statement.Query.Text, r.who().path
	if d.Query.Bind(statement.Plan, r.params); d.Format.Objects && a.err == nil {
		return d, checkDistinctNames(d.Query.Columns)
	}
	return d, a.err
}

// checkDistinctNames refuses columns of which a JSON object would lose one.
func checkDistinctNames(columns []live.Column) error {
	seen := map[string]bool{}
	for _, column := range columns {
		if seen[column.Name] {
			return sqlerr.New(sqlerr.DuplicateColumn, "column \"%s\" specified more than once", column.Name).
				WithHint("Rows as objects need a name for each column: use AS.")
		}
		seen[column.Name] = true
	}
	return nil
}

func (r *run) explainSubscription(statement *plan.Subscribe) error {
	request := r.request
	request.Statement, request.Params = statement.Query, statement.Plan.Params
	lines, err := live.Explain(request, statement.Plan)
	for i := 0; err == nil && i < len(lines); i++ {
		err = r.Row([]types.Value{types.NewString(lines[i])})
	}
	return err
}

func (r *run) unsubscribe(statement *plan.Unsubscribe) error {
	a := &arguments{run: r}
	id, group := a.integer("the subscription id", statement.ID, 0), a.name("the group's name", statement.Group)
	switch {
	case a.err != nil:
		return a.err
	case statement.Group != nil:
		return r.skipMissing(statement.IfExists, r.Subscriptions.UnsubscribeGroup(r.call.Cancel, r.tx.Tx, r.owner(), group))
	}
	return r.skipMissing(statement.IfExists, r.Subscriptions.Unsubscribe(r.call.Cancel, r.tx.Tx, r.owner(), id))
}
