package utility

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/eddydb/eddy/planner/bind"
	"github.com/eddydb/eddy/planner/bind/build"
	"github.com/eddydb/eddy/planner/bind/lookup"
	"github.com/eddydb/eddy/planner/bind/scope"
	"github.com/eddydb/eddy/planner/grammar"
	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/planner/syntax"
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
	*bind.Binder
	planLive func(build.Request) (*plan.Live, error)
	err      error
}

func (a *arguments) bind(arg parser.Arg, t *types.Type) *plan.Expr {
	if arg.Kind == parser.ArgAbsent || a.err != nil {
		return nil
	}
	var e *plan.Expr
	var err error
	if arg.IsLiteral() {
		e, err = a.Literals.Typed(arg.Text, arg.Offset, t, types.NoModifier)
	} else {
		e, err = a.asWritten(arg)
		if err == nil {
			e, err = a.Coerce.Cast(e, t, types.NoModifier, functions.Explicit)
		}
	}
	a.err = syntax.Placed(err, arg.Offset)
	return e
}

// asWritten binds an argument with its own casts, as the grammar would have given it.
func (a *arguments) asWritten(arg parser.Arg) (*plan.Expr, error) {
	var node *pg.Node
	switch arg.Kind {
	case parser.ArgParam:
		node = pg.MakeParamRefNode(int32(arg.Param), -1)
	case parser.ArgNumber:
		node = &pg.Node{Node: &pg.Node_AConst{AConst: &pg.A_Const{Val: &pg.A_Const_Fval{Fval: &pg.Float{Fval: arg.Text}}, Location: -1}}}
	default:
		node = pg.MakeAConstStrNode(arg.Text, -1)
	}
	for _, name := range arg.Casts {
		node = &pg.Node{Node: &pg.Node_TypeCast{TypeCast: &pg.TypeCast{Arg: node, TypeName: name, Location: -1}}}
	}
	e, err := a.Exprs.Bind(&scope.Scope{}, node)
	if err := grammar.Check(node, err, true); err != nil {
		return nil, sqlerr.From(err).Unplaced()
	}
	return e, nil
}

func (a *arguments) target(t parser.Target) plan.Target {
	return plan.Target{ID: a.bind(t.ID, types.Int8), Group: a.bind(t.Group, types.Text)}
}

// PlanEddy plans one of Eddy's own statements. planLive plans the query of a SUBSCRIBE.
func PlanEddy(b *bind.Binder, tree parser.Tree, planLive func(build.Request) (*plan.Live, error)) (statement plan.Statement, err error) {
	a := &arguments{Binder: b, planLive: planLive}
	switch tree.(type) {
	case *parser.Subscribe, *parser.FetchSubscription, *parser.Unsubscribe, *parser.Backup: // which are outside transactions
	default:
		b.Plan.Writes = true
	}
	switch t := tree.(type) {
	case *parser.Subscribe:
		statement, err = a.subscribe(t)
	case *parser.FetchSubscription:
		statement, err = a.fetch(t)
	case *parser.Unsubscribe:
		b.Plan.Tag, statement = "UNSUBSCRIBE", &plan.Unsubscribe{Target: a.target(t.Target), IfExists: t.IfExists}
	case *parser.SwitchCapture:
		statement, err = a.switchCapture(t)
	case *parser.Backup:
		b.Plan.Tag = "BACKUP"
		b.Plan.Result = []plan.ResultColumn{plan.NewResultColumn("data", types.Bytea)}
		statement = &plan.Backup{}
	case *parser.Schedule:
		statement, err = a.schedule(t)
	case *parser.AlterSchedule:
		b.Plan.Tag, statement = "ALTER SCHEDULE", &plan.AlterSchedule{Name: a.bind(t.Name, types.Text), Action: t.Action}
	case *parser.Unschedule:
		b.Plan.Tag, statement = "UNSCHEDULE", &plan.Unschedule{Name: a.bind(t.Name, types.Text), IfExists: t.IfExists}
	case *parser.CreateSink:
		statement, err = a.createSink(t)
	case *parser.AlterSink:
		statement, err = a.alterSink(t)
	case *parser.DropSink:
		b.Plan.Tag = "DROP SINK"
		statement = &plan.DropSink{Name: t.Name, IfExists: t.IfExists}
	case *parser.DropNode:
		b.Plan.Tag = "DROP NODE"
		statement = &plan.DropNode{ID: a.bind(t.ID, types.Text), IfExists: t.IfExists}
	default:
		err = fmt.Errorf("cannot plan a %T", tree)
	}
	return statement, cmp.Or(a.err, err)
}

// option is one of the options that a statement takes.
type option struct {
	name string
	t    *types.Type
	into **plan.Expr
}

func (a *arguments) options(statement string, given []parser.Option, known ...option) error {
	for _, o := range given {
		i := slices.IndexFunc(known, func(k option) bool { return k.name == o.Name })
		switch {
		case i < 0:
			names, _ := syntax.Each(known, func(k option) (string, error) { return k.name, nil })
			return sqlerr.New(sqlerr.SyntaxError, "unrecognized %s option \"%s\"", statement, o.Name).
				WithHint("The options are %s.", strings.Join(names, ", ")).At(o.Offset)
		case *known[i].into != nil:
			return sqlerr.New(sqlerr.SyntaxError, "option \"%s\" is given more than once", o.Name).At(o.Offset)
		case o.Value.Kind != parser.ArgAbsent:
			*known[i].into = a.bind(o.Value, known[i].t)
		case known[i].t == types.Bool:
			*known[i].into = plan.NewConst(types.Bool, types.NewBool(true))
		default:
			return sqlerr.New(sqlerr.SyntaxError, "option \"%s\" requires a value", o.Name).At(o.Offset)
		}
	}
	return nil
}

// needToRead notes what a statement needs of the tables whose changes it follows.
func (a *arguments) needToRead(tables []schema.TableRef) {
	for _, table := range tables {
		a.Names.Need(a.Catalog.Object(table.ID), schema.Select)
	}
}

// loggedTables is tables for a statement about their events, of which a partition has none.
func (a *arguments) loggedTables(names []parser.Name) ([]schema.TableRef, error) {
	tables, err := a.tables(names)
	for _, ref := range tables {
		if table := a.Catalog.Object(ref.ID).(*schema.Table); table.IsPartition() {
			return nil, sqlerr.Unsupported("following the events of the partition \"%s\"", table.Name.Name).
				WithHint("They are logged as those of \"%s\".", a.Catalog.Root(table).Name.Name)
		}
	}
	return tables, err
}

// tables looks up a list of tables, unless the statement is only being described.
func (a *arguments) tables(names []parser.Name) (tables []schema.TableRef, err error) {
	if a.DescribeOnly {
		a.Plan.Transient = true
		return nil, nil
	}
	for _, name := range names {
		written := schema.Name{Database: a.Database, Schema: name.Schema, Name: name.Name}
		table, err := a.Names.UserTable(lookup.Reference{Name: written, Offset: name.Offset}, lock.AccessShare)
		if err != nil {
			return nil, err
		}
		if table.Temporary() {
			return nil, sqlerr.Unsupported("following the changes to a temporary table").At(name.Offset)
		}
		if !slices.Contains(tables, table.Header) {
			tables = append(tables, table.Header)
		}
	}
	return tables, nil
}

func (a *arguments) switchCapture(t *parser.SwitchCapture) (_ plan.Statement, err error) {
	s := &plan.SwitchCapture{On: t.On}
	a.Plan.Tag = "DISABLE CDC"
	if t.On {
		a.Plan.Tag = "ENABLE CDC"
	}
	s.Tables, err = a.loggedTables(t.Tables)
	if err != nil {
		return nil, err
	}
	return s, a.options(a.Plan.Tag, t.Options, option{"capacity", types.Int8, &s.Capacity}, option{"max_bytes", types.Int8, &s.MaxBytes})
}

func (a *arguments) subscribe(t *parser.Subscribe) (_ plan.Statement, err error) {
	s := &plan.Subscribe{Explain: t.Explain, Copy: t.Copy, Query: t.Query, After: a.bind(t.After, types.Int8)}
	switch {
	case t.Explain:
		a.Plan.Tag, a.Plan.Result = "EXPLAIN", explainResult(types.Text)
	case t.Copy:
		a.Plan.Tag = "COPY"
	default:
		a.Plan.Tag, a.Plan.Result = "SUBSCRIBE", []plan.ResultColumn{plan.NewResultColumn("subscription_id", types.Int8)}
	}
	known := []option{{"name", types.Text, &s.Name}, {"numbers", types.Text, &s.Numbers}, {"ttl", types.Interval, &s.TTL}}
	if t.Query == nil {
		a.DescribeOnly = false // as a query's tables are looked up at once
		s.Tables, err = a.loggedTables(t.Tables)
		a.needToRead(s.Tables)
		if err != nil {
			return nil, err
		}
		return s, a.options("SUBSCRIBE TO", t.Options, known...)
	}
	known = append(known,
		option{"snapshot", types.Bool, &s.Snapshot},
		option{"positions", types.Bool, &s.Positions},
		option{"format", types.Text, &s.Format},
		option{"group", types.Text, &s.Group},
		option{"tick", types.Interval, &s.Tick},
	)
	err = a.options("SUBSCRIBE", t.Options, known...)
	if err != nil {
		return nil, err
	}
	request := a.Request
	request.Statement = t.Query
	request.Params = a.Plan.Params
	s.Plan, err = a.planLive(request)
	if err != nil {
		return nil, sqlerr.From(err).Shifted(t.Query.Offset)
	}
	a.Plan.Params = s.Plan.Params
	a.Plan.Needs = s.Plan.Needs
	return s, nil
}

func (a *arguments) fetch(t *parser.FetchSubscription) (plan.Statement, error) {
	fetch := &plan.Fetch{
		Target: a.target(t.Target),
		After:  a.bind(t.After, types.Int8),
		Limit:  a.bind(t.Limit, types.Int8),
		Wait:   a.bind(t.Wait, types.Interval),
		Form:   t.Form,
	}
	switch {
	case t.Form == parser.FormDefault && (fetch.Group != nil || !t.ID.IsLiteral()):
		fetch.Form = parser.FormDiffs
	case t.Form != parser.FormDiffs && t.Form != parser.FormPositions && fetch.Group != nil:
		return nil, sqlerr.New(sqlerr.WrongObjectType, "a group can only be fetched AS DIFFS or AS POSITIONS")
	case t.Form == parser.FormRows && !t.ID.IsLiteral():
		return nil, sqlerr.New(sqlerr.WrongObjectType, "AS ROWS needs a literal subscription id").
			WithDetail("The result's columns depend on the subscription.").At(t.ID.Offset)
	}
	a.Plan.Tag = "FETCH"
	return fetch, nil
}

func (a *arguments) schedule(t *parser.Schedule) (plan.Statement, error) {
	s := &plan.Schedule{
		OrReplace: t.OrReplace, Trigger: t.Trigger, Unit: t.Unit,
		Name: a.bind(t.Name, types.Text), Count: a.bind(t.Count, types.Int8),
		Spec: a.bind(t.Spec, types.Text), Zone: a.bind(t.Zone, types.Text), Body: a.bind(t.Body, types.Text),
	}
	a.Plan.Tag = "SCHEDULE"
	var err error
	s.Tables, err = a.tables(t.Tables)
	a.needToRead(s.Tables)
	return s, err
}
