package planner

import (
	"github.com/eddydb/eddy/planner/dataflow"
	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/sql/functions"
	"github.com/eddydb/eddy/sql/parser"
	"github.com/eddydb/eddy/sql/sqlerr"
)

// Live plans a query for a subscription, and refuses one whose result is not a
// function of the data and the time.
func Live(request Request) (*plan.Plan, error) { return live(request, func(*binder) {}) }

// Maintained is a query as a Flow, unless there is an Obstacle.
type Maintained struct {
	// Plan gives the Flow its columns and literals. Its Statement cannot be run.
	Plan     *plan.Plan
	Flow     *dataflow.Flow
	Obstacle dataflow.Obstacle
	// Advice is a CREATE INDEX for each that would help, in either case.
	Advice []string
}

// Incremental is Live for maintaining the query from changes.
func Incremental(request Request) (m Maintained, err error) {
	m.Plan, err = live(request, func(b *binder) {
		if b.plan.Unrepeatable != "" {
			return
		}
		query := b.plan.Statement.(*plan.Query)
		m.Advice = dataflow.AdviceFor(query)
		m.Flow, m.Obstacle = dataflow.Of(query, &b.optimizer, func(literal *plan.Expr) {
			if source := b.plan.Literals[literal.Index].Source; source >= 0 {
				b.pinned[source] = true
			}
		})
		if m.Flow != nil {
			m.Advice = m.Flow.Advice()
		}
	})
	return m, err
}

func live(request Request, finish func(*binder)) (*plan.Plan, error) {
	tree, err := request.Statement.Parse()
	if err != nil {
		return nil, err
	}
	if standard, ok := tree.(*parser.Standard); !ok || standard.Node.GetSelectStmt() == nil || intoClause(standard.Node.GetSelectStmt()) != nil {
		return nil, sqlerr.Unsupported("subscribing to anything but a SELECT").At(0)
	}
	request.Sizes, request.Switches = nil, plan.Switches{} // the same plan whenever it is made
	request.live = true
	env := *request.Env
	if env.Relations == nil { // it is being bound again
		lookups := &functions.Context{Catalog: request.Catalog, Database: request.Database, SearchPath: request.SearchPath}
		env.Relations = boundNames{lookups, request.Meanings.Names}
		request.Env = &env
	}
	p, err := bindThen(request, func(b *binder) {
		b.recordMeanings()
		finish(b)
	})
	for i := 0; err == nil && i < len(p.Result); i++ {
		if t := p.Result[i].Type; mayNameObjects(t) {
			p.Unrepeatable = t.Innermost().Name
		}
	}
	if err == nil && p.Unrepeatable != "" {
		return nil, sqlerr.Unsupported("subscribing to a query that uses %s", p.Unrepeatable).
			WithDetail("Its value can change without a commit.")
	}
	return p, err
}
