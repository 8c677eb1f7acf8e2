package planner

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/eddydb/eddy/planner/bind"
	"github.com/eddydb/eddy/planner/bind/build"
	"github.com/eddydb/eddy/planner/ddl"
	"github.com/eddydb/eddy/planner/grammar"
	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/planner/syntax"
	"github.com/eddydb/eddy/planner/utility"
	"github.com/eddydb/eddy/sql/parser"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
)

// Request is a statement and all that its meaning depends on.
type Request = build.Request

// Prepared is what an EXECUTE needs of the statement that it names.
type Prepared = build.Prepared

// Plan binds and optimizes a statement. Error positions are relative to its text.
func Plan(request Request) (_ *plan.Plan, err error) {
	defer sqlerr.Catch(&err)
	b, err := bindRequest(request)
	if err != nil {
		return nil, err
	}
	p := b.FinishPlan()
	if i := slices.Index(p.Params, nil); i >= 0 {
		return nil, sqlerr.New(sqlerr.IndeterminateDatatype, "could not determine data type of parameter $%d", i+1)
	}
	return p, nil
}

// bindRequest returns a binder whose plan is optimized, and may still gain columns and pin literals.
func bindRequest(request Request) (*bind.Binder, error) {
	tree, err := request.Statement.Parse()
	if err != nil {
		return nil, err
	}
	b := bind.New(request)
	b.Plan.Statement, err = planTree(b, tree)
	if err != nil {
		return nil, b.PreferSchemaError(err)
	}
	if b.ShowsRowID {
		return nil, types.ErrTIDAsValue
	}
	b.Optimizer.Finish()
	return b, nil
}

func planTree(b *bind.Binder, tree parser.Tree) (plan.Statement, error) {
	standard, ok := tree.(*parser.Standard)
	if !ok {
		return utility.PlanEddy(b, tree, Live)
	}
	statement, err := planStandard(b, standard.Node)
	_, unplanned := statement.(*plan.Unplanned)
	return statement, grammar.Check(standard.Node, err, !unplanned)
}

// planStandard hands a statement of PostgreSQL's grammar to the package for its kind.
func planStandard(b *bind.Binder, node *pg.Node) (plan.Statement, error) {
	if statement, err := planInBody(b, node); statement != nil || err != nil {
		return statement, err
	}
	if syntax.IsQueryOrWrite(node) {
		return b.QueryOrWrite(node)
	}
	statement, err := utility.Plan(b, node)
	if statement != nil || err != nil {
		return statement, err
	}
	return ddl.Plan(b, node)
}
