package planner

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/sql/functions"
	"github.com/eddydb/eddy/sql/parser"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
	"github.com/eddydb/eddy/storage/lock"
)

// arguments binds the constants and parameters of one of Eddy's statements, and
// keeps the first error.
type arguments struct {
	*binder
	err error
}

func (a *arguments) bind(arg parser.Arg, t *types.Type) *plan.Expr {
	if arg.Kind == parser.ArgAbsent || a.err != nil {
		return nil
	}
	var e *plan.Expr
	var err error
	if arg.Kind != parser.ArgParam {
		e, err = a.literal(arg.Text, arg.Offset, t, types.NoModifier)
	} else if e, err = a.param(arg.Param); err == nil {
		e, err = a.cast(e, t, types.NoModifier, functions.Explicit)
	}
	a.err = placed(err, arg.Offset)
	return e
}

func (a *arguments) target(t parser.Target) plan.Target {
	return plan.Target{ID: a.bind(t.ID, types.Int8), Group: a.bind(t.Group, types.Text)}
}

func (b *binder) eddyStatement(tree parser.Tree) (statement plan.Statement, err error) {
	a := &arguments{binder: b}
	switch t := tree.(type) {
	case *parser.Subscribe:
		statement, err = a.subscribe(t)
	case *parser.FetchSubscription:
		statement, err = a.fetch(t)
	case *parser.Unsubscribe:
		b.plan.Tag, statement = "UNSUBSCRIBE", &plan.Unsubscribe{Target: a.target(t.Target), IfExists: t.IfExists}
	case *parser.Schedule:
		statement, err = a.schedule(t)
	case *parser.AlterSchedule:
		b.plan.Tag, statement = "ALTER SCHEDULE", &plan.AlterSchedule{Name: a.bind(t.Name, types.Text), Action: t.Action}
	case *parser.Unschedule:
		b.plan.Tag, statement = "UNSCHEDULE", &plan.Unschedule{Name: a.bind(t.Name, types.Text), IfExists: t.IfExists}
	default:
		err = fmt.Errorf("cannot plan a %T", tree)
	}
	return statement, cmp.Or(a.err, err)
}

func (a *arguments) subscribe(t *parser.Subscribe) (plan.Statement, error) {
	s := &plan.Subscribe{Explain: t.Explain, Query: t.Query}
	options := map[string]struct {
		into **plan.Expr
		t    *types.Type
	}{
		"snapshot": {&s.Snapshot, types.Bool},
		"format":   {&s.Format, types.Text}, "numbers": {&s.Numbers, types.Text},
		"name": {&s.Name, types.Text}, "group": {&s.Group, types.Text},
		"ttl": {&s.TTL, types.Interval}, "tick": {&s.Tick, types.Interval},
	}
	for _, given := range t.Options {
		option, known := options[given.Name]
		switch {
		case !known:
			return nil, sqlerr.New(sqlerr.SyntaxError, "unrecognized SUBSCRIBE option \"%s\"", given.Name).
				WithHint("The options are snapshot, format, numbers, name, group, ttl and tick.").At(given.Offset)
		case *option.into != nil:
			return nil, sqlerr.New(sqlerr.SyntaxError, "option \"%s\" is given more than once", given.Name).At(given.Offset)
		case given.Value.Kind != parser.ArgAbsent:
			*option.into = a.bind(given.Value, option.t)
		case option.t == types.Bool:
			*option.into = plan.NewConst(types.Bool, types.NewBool(true))
		default:
			return nil, sqlerr.New(sqlerr.SyntaxError, "option \"%s\" requires a value", given.Name).At(given.Offset)
		}
	}
	request := a.Request
	request.Statement, request.Params = t.Query, a.plan.Params
	var err error
	if s.Plan, err = Live(request); err != nil {
		return nil, sqlerr.From(err).Shifted(t.Query.Offset)
	}
	a.plan.Params = s.Plan.Params
	a.plan.Tag, a.plan.Result = "SUBSCRIBE", []plan.ResultColumn{plan.NewResultColumn("subscription_id", types.Int8)}
	if t.Explain {
		a.plan.Tag, a.plan.Result = "EXPLAIN", explainResult
	}
	return s, nil
}

// Live plans a query for a subscription, and refuses one whose result is not a
// function of the data and the time.
func Live(request Request) (*plan.Plan, error) {
	tree, err := request.Statement.Parse()
	if err != nil {
		return nil, err
	}
	if standard, ok := tree.(*parser.Standard); !ok || standard.Node.GetSelectStmt() == nil {
		return nil, sqlerr.Unsupported("subscribing to anything but a SELECT").At(0)
	}
	p, err := bind(request)
	if err == nil && p.Unrepeatable != "" {
		return nil, sqlerr.Unsupported("subscribing to a query that uses %s", p.Unrepeatable).
			WithDetail("Its value can change without a commit.")
	}
	return p, err
}

func (a *arguments) fetch(t *parser.FetchSubscription) (plan.Statement, error) {
	fetch := &plan.Fetch{
		Target: a.target(t.Target),
		After:  a.bind(t.After, types.Int8),
		Limit:  a.bind(t.Limit, types.Int8),
		Wait:   a.bind(t.Wait, types.Interval),
		Rows:   t.Form == parser.FormRows,
	}
	switch {
	case t.Form == parser.FormChanges:
		return nil, sqlerr.New(sqlerr.WrongObjectType, "AS CHANGES needs a row-level subscription").WithHint("Use AS DIFFS or AS ROWS.")
	case fetch.Rows && fetch.Group != nil:
		return nil, sqlerr.New(sqlerr.WrongObjectType, "a group cannot be fetched AS ROWS")
	case fetch.Rows && t.ID.Kind == parser.ArgParam:
		return nil, sqlerr.New(sqlerr.WrongObjectType, "AS ROWS needs a literal subscription id").
			WithDetail("The result's columns depend on the subscription.").At(t.ID.Offset)
	}
	a.plan.Tag = "FETCH"
	return fetch, nil
}

func (a *arguments) schedule(t *parser.Schedule) (plan.Statement, error) {
	s := &plan.Schedule{
		OrReplace: t.OrReplace, Trigger: t.Trigger, Unit: t.Unit,
		Name: a.bind(t.Name, types.Text), Count: a.bind(t.Count, types.Int8),
		Spec: a.bind(t.Spec, types.Text), Zone: a.bind(t.Zone, types.Text), Body: a.bind(t.Body, types.Text),
	}
	a.plan.Tag = "SCHEDULE"
	if a.DescribeOnly {
		return s, nil
	}
	for _, name := range t.Tables {
		table, err := a.userTable(reference{schema.Name{Database: a.Database, Schema: name.Schema, Name: name.Name}, name.Offset}, lock.AccessShare)
		if err != nil {
			return nil, err
		}
		if !slices.Contains(s.Tables, table.Header) {
			s.Tables = append(s.Tables, table.Header)
		}
	}
	return s, nil
}
