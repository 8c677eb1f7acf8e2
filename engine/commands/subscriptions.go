package commands

import (
	"time"

	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
	"github.com/eddydb/eddy/subscriptions"
	"github.com/eddydb/eddy/subscriptions/live"
)

// The defaults of SUBSCRIBE's options.
const (
	defaultTTL  = time.Hour
	defaultTick = time.Second
)

func subscribe(c *Call, statement *plan.Subscribe) error {
	d, err := Define(c, statement)
	if err != nil {
		return err
	}
	if statement.Explain {
		return explainSubscription(c, statement)
	}
	if err := c.Subscriptions.Subscribe(c.ctx(), c.Tx.Tx, d); err != nil {
		return err
	}
	if statement.Copy {
		return stream(c, d)
	}
	return c.Output.Row([]types.Value{types.NewInt(d.ID)})
}

// Define returns the subscription that a SUBSCRIBE would make.
func Define(c *Call, statement *plan.Subscribe) (*subscriptions.Definition, error) {
	a := &arguments{call: c}
	d := &subscriptions.Definition{Name: a.name("name", statement.Name), Tables: statement.Tables}
	d.Query.Owner = c.owner()
	d.Query.TimeZone = c.Settings.Zone.String()
	d.Query.Style = live.StyleOf(c.env())
	d.Query.TokenRole = c.Inputs.Context.TokenRole
	d.Query.Settings = c.Settings.Custom()
	d.Query.SearchPath = c.Identity.SearchPath
	if user := c.Identity.SessionUser.ID; user != d.Query.Role {
		d.Query.SessionRole = user
	}
	d.Format.QuoteNumbers = a.oneOf("numbers", statement.Numbers, "json", "strings") == "strings"
	if !d.RowLevel() || statement.Copy && d.Name == "" { // a stream's must go even if the server crashes
		d.TTL = defaultTTL
	}
	d.TTL = a.duration("ttl", statement.TTL, subscriptions.MinTTL, d.TTL)
	if !d.RowLevel() {
		return d, defineQuery(a, statement, d)
	}
	d.Query.Text = subscriptions.DescribeTables(d.Tables)
	if statement.After != nil {
		d.After = new(a.atLeast("AFTER", statement.After, 0, 0))
	}
	return d, a.err
}

// defineQuery fills in what only a subscription to a query has.
func defineQuery(a *arguments, statement *plan.Subscribe, d *subscriptions.Definition) error {
	c := a.call
	d.Group = a.name("group", statement.Group)
	d.NoSnapshots = !a.value("snapshot", statement.Snapshot, types.NewBool(true)).Bool()
	format := a.oneOf("format", statement.Format, "arrays", "objects", "text")
	d.Format.Objects = format == "objects"
	d.Format.Text = format == "text"
	d.Query.Positions = a.value("positions", statement.Positions, types.NewBool(false)).Bool()
	d.Query.Tick = a.duration("tick", statement.Tick, subscriptions.MinTick, defaultTick)
	if a.err != nil {
		return a.err
	}
	d.Query.Text = statement.Query.Text
	d.Query.Bind(statement.Plan, c.Inputs.Params)
	if d.Format.Objects {
		return checkDistinctNames(d.Query.Columns)
	}
	return nil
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

func explainSubscription(c *Call, statement *plan.Subscribe) error {
	request := *c.Request
	request.Statement = statement.Query
	request.Params = statement.Plan.Params
	lines, err := live.Explain(request, statement.Plan.Plan)
	if err != nil {
		return err
	}
	for _, line := range lines {
		if err := c.Output.Row([]types.Value{types.NewString(line)}); err != nil {
			return err
		}
	}
	return nil
}

func unsubscribe(c *Call, statement *plan.Unsubscribe) error {
	a := &arguments{call: c}
	id, group := a.target(statement.Target)
	if a.err != nil {
		return a.err
	}
	if statement.Group != nil {
		return c.skipMissing(statement.IfExists, c.Subscriptions.UnsubscribeGroup(c.ctx(), c.Tx.Tx, c.owner(), group))
	}
	return c.skipMissing(statement.IfExists, c.Subscriptions.Unsubscribe(c.ctx(), c.Tx.Tx, c.owner(), id))
}

// target evaluates the subscription's id or the group's name, whichever a statement has.
func (a *arguments) target(t plan.Target) (id int64, group string) {
	return a.integer("the subscription id", t.ID, 0), a.name("the group's name", t.Group)
}
