package planner

import (
	"github.com/eddydb/eddy/planner/bind"
	"github.com/eddydb/eddy/planner/bind/lookup"
	"github.com/eddydb/eddy/planner/dataflow"
	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/planner/syntax"
	"github.com/eddydb/eddy/sql/functions"
	"github.com/eddydb/eddy/sql/parser"
	"github.com/eddydb/eddy/sql/sqlerr"
)

// Live plans a query for a subscription, and refuses one whose result is not a
// function of the data and the time.
func Live(request Request) (_ *plan.Live, err error) {
	defer sqlerr.Catch(&err)
	b, err := bindLive(request)
	if err != nil {
		return nil, err
	}
	return &plan.Live{Plan: b.FinishPlan(), Meanings: b.Names.NewMeanings}, nil
}

// Maintained is a query as a Flow, unless there is an Obstacle.
type Maintained struct {
	// Plan gives the Flow its columns and literals. Its Statement cannot be run.
	Plan     *plan.Plan
	Flow     *dataflow.Flow
	Obstacle dataflow.Obstacle
	// Identity may be nil. Its queries can be run as the Statement of Plan.
	Identity *dataflow.Identity
	// Advice is a CREATE INDEX for each that would help, in either case.
	Advice []string
}

// Incremental is Live for maintaining the query from changes.
func Incremental(request Request) (m Maintained, err error) {
	defer sqlerr.Catch(&err)
	b, err := bindLive(request)
	if err != nil {
		return m, err
	}
	query := b.Plan.Statement.(*plan.Query)
	m.Identity = dataflow.IdentityOf(b.Plan, &b.Optimizer)
	m.Advice = dataflow.AdviceFor(query)
	m.Obstacle = dataflow.HasHiddenReads
	if b.Plan.HiddenReads == 0 {
		m.Flow, m.Obstacle = dataflow.Of(query, &b.Optimizer, b.PinText)
	}
	if m.Flow != nil {
		m.Advice = m.Flow.Advice()
	}
	m.Plan = b.FinishPlan()
	return m, nil
}

func bindLive(request Request) (*bind.Binder, error) {
	tree, err := request.Statement.Parse()
	if err != nil {
		return nil, err
	}
	standard, ok := tree.(*parser.Standard)
	if !ok || standard.Node.GetSelectStmt() == nil || syntax.IntoClause(standard.Node.GetSelectStmt()) != nil {
		return nil, sqlerr.Unsupported("subscribing to anything but a SELECT").At(0)
	}
	request.Sizes, request.Switches = nil, plan.Switches{} // the same plan whenever it is made
	request.Live = true
	env := *request.Env
	if env.Relations == nil { // it is being bound again
		lookups := &functions.Context{Catalog: request.Catalog, Database: request.Database, SearchPath: request.SearchPath}
		env.Relations = lookup.BoundNames{Context: lookups, Names: request.Meanings.Names}
		request.Env = &env
	}
	b, err := bindRequest(request)
	if err != nil {
		return nil, err
	}
	b.Names.Mentions.RecordMeanings()
	for _, column := range b.Plan.Result {
		if lookup.MayNameObjects(column.Type) {
			b.Unrepeatable = column.Type.Innermost().Name
		}
	}
	if b.Unrepeatable != "" {
		return nil, sqlerr.Unsupported("subscribing to a query that uses %s", b.Unrepeatable).
			WithDetail("Its value can change without a commit.")
	}
	return b, nil
}
