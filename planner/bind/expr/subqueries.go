package expr

import (
	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/eddydb/eddy/planner/bind/build"
	"github.com/eddydb/eddy/planner/bind/collate"
	"github.com/eddydb/eddy/planner/bind/domains"
	"github.com/eddydb/eddy/planner/bind/scope"
	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/planner/syntax"
	"github.com/eddydb/eddy/sql/functions"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
)

// SubqueryBinder binds the expressions that hold a query.
type SubqueryBinder struct {
	*Binder
	// BindSelect binds a query within a scope. The caller of New must set it.
	BindSelect func(outer *scope.Scope, stmt *pg.SelectStmt) (scope.Selection, error)
	// columnNames holds the name that each bound subquery gives its column.
	columnNames map[*pg.SubLink]string
}

// Select binds the query of a subquery, if the scope's clause may hold one.
func (b *SubqueryBinder) Select(s *scope.Scope, link *pg.SubLink) (scope.Selection, error) {
	if !s.AllowsSubqueries() {
		return scope.Selection{}, sqlerr.New(sqlerr.FeatureNotSupported, "cannot use subquery in %s", s.Clause[:len(s.Clause)-1])
	}
	return b.BindSelect(s, link.Subselect.GetSelectStmt())
}

func (b *SubqueryBinder) subquery(s *scope.Scope, link *pg.SubLink) (*plan.Expr, error) {
	inner, err := b.Select(s, link)
	if err != nil {
		return nil, err
	}
	switch link.SubLinkType {
	case pg.SubLinkType_EXISTS_SUBLINK:
		e := plan.NewExpr(plan.Exists, types.Bool)
		e.Query, b.columnNames[link] = b.Optimizer.Subquery(inner.Node), "exists"
		return e, nil
	case pg.SubLinkType_EXPR_SUBLINK:
		if len(inner.Outputs) != 1 {
			return nil, sqlerr.New(sqlerr.SyntaxError, "subquery must return only one column")
		}
		value := inner.Outputs[0].Expr
		e := plan.NewExpr(plan.Subquery, value.Type)
		e.Modifier, b.columnNames[link] = value.Modifier, inner.Outputs[0].Name
		e.Collation = collate.OfColumn(value)
		e.Domain = value.Domain
		b.AttachSubquery(e, inner.Node, value)
		return e, nil
	case pg.SubLinkType_ARRAY_SUBLINK:
		b.columnNames[link] = "array"
		return b.arraySubquery(inner)
	case pg.SubLinkType_ANY_SUBLINK, pg.SubLinkType_ALL_SUBLINK:
		return b.quantified(s, link, inner)
	}
	return nil, syntax.Unsupported(link.SubLinkType.String())
}

var opposites = map[functions.Comparison]functions.Comparison{
	functions.Equal: functions.NotEqual, functions.NotEqual: functions.Equal,
	functions.Less: functions.GreaterOrEqual, functions.GreaterOrEqual: functions.Less,
	functions.Greater: functions.LessOrEqual, functions.LessOrEqual: functions.Greater,
}

// quantified binds IN, ANY and ALL. ALL holds where ANY of the opposite does not.
func (b *SubqueryBinder) quantified(s *scope.Scope, link *pg.SubLink, inner scope.Selection) (*plan.Expr, error) {
	subject, err := b.testedFields(s, link.Testexpr)
	if err == nil {
		err = checkWidth(inner, len(subject))
	}
	if err != nil {
		return nil, err
	}
	symbol := "="
	if link.OperName != nil {
		symbol = b.operatorSymbol(link.OperName)
	}
	all := link.SubLinkType == pg.SubLinkType_ALL_SUBLINK
	if len(subject) == 1 && b.overloads.IsUsers(symbol, subject[0], inner.Outputs[0].Expr) {
		test, err := b.overloads.Operator(symbol, subject[0], inner.Outputs[0].Expr)
		if err == nil && test.Type != types.Bool {
			err = sqlerr.New(sqlerr.DatatypeMismatch, "row comparison operator must yield type boolean, not type %s", test.Type)
		}
		if err != nil {
			return nil, err
		}
		return b.quantifiedTest(test, all, inner), nil
	}
	if len(subject) != 1 {
		return b.quantifiedRow(symbol, all, subject, inner)
	}
	test, err := b.overloads.Comparison("ANY or ALL", symbol, subject[0], inner.Outputs[0].Expr)
	if err != nil {
		return nil, err
	}
	e := plan.NewExpr(plan.Any, types.Bool, test.Args[0])
	b.AttachSubquery(e, inner.Node, test.Args[1])
	e.Comparison = test.Comparison
	if all {
		e.Comparison = opposites[test.Comparison]
	}
	return build.NotIf(all, e), nil
}

func (b *SubqueryBinder) testedFields(s *scope.Scope, node *pg.Node) ([]*plan.Expr, error) {
	if syntax.IsRow(node) {
		return b.RowFields(s, node)
	}
	return b.BindAll(s, []*pg.Node{node})
}

func checkWidth(inner scope.Selection, width int) error {
	if len(inner.Outputs) > width {
		return sqlerr.New(sqlerr.SyntaxError, "subquery has too many columns")
	}
	if len(inner.Outputs) < width {
		return sqlerr.New(sqlerr.SyntaxError, "subquery has too few columns")
	}
	return nil
}

// arraySubquery binds ARRAY(SELECT ...) as array_agg over its rows, but empty for none.
func (b *SubqueryBinder) arraySubquery(inner scope.Selection) (*plan.Expr, error) {
	if len(inner.Outputs) != 1 {
		return nil, sqlerr.New(sqlerr.SyntaxError, "subquery must return only one column")
	}
	p := b.NewProjection(inner.Node)
	item := p.Column(inner.Outputs[0].Expr)
	collect, err := b.Functions.Resolve("array_agg", []*types.Type{item.Type})
	if err != nil {
		return nil, err
	}
	items := b.NewColumn(collect.Result, item.Modifier)
	call := plan.AggregateCall{Function: collect, Args: []*plan.Expr{item}, Column: items.Column}
	e := plan.NewExpr(plan.Subquery, items.Type)
	e.Modifier = item.Modifier
	e.Collation = collate.OfColumn(item)
	e.Domain = domains.OfArray(item.Domain, item.Type)
	b.AttachSubquery(e, &plan.Aggregate{Input: p.Finish(), Calls: []plan.AggregateCall{call}},
		plan.NewExpr(plan.Coalesce, items.Type, items, plan.NewConst(items.Type, types.NewArray(nil))))
	return e, nil
}

// rowAgainstSubquery compares a row with the only row of a subquery.
func (b *SubqueryBinder) rowAgainstSubquery(s *scope.Scope, row *pg.Node, symbol string, link *pg.SubLink) (*plan.Expr, error) {
	inner, err := b.Select(s, link)
	if err != nil {
		return nil, err
	}
	left, err := b.RowFields(s, row)
	if err == nil {
		err = checkWidth(inner, len(left))
	}
	if err != nil {
		return nil, err
	}
	test, err := b.overloads.CompareRows(symbol, left, scope.ExprsOf(inner.Outputs))
	if err != nil {
		return nil, err
	}
	e := plan.NewExpr(plan.Subquery, types.Bool)
	b.AttachSubquery(e, inner.Node, test)
	return e, nil
}

// quantifiedRow binds ANY for a row, or with all its negation for the opposite comparison.
func (b *SubqueryBinder) quantifiedRow(symbol string, all bool, left []*plan.Expr, inner scope.Selection) (*plan.Expr, error) {
	if symbol != "=" && symbol != "<>" || all != (symbol == "<>") {
		test, err := b.overloads.CompareRows(symbol, left, scope.ExprsOf(inner.Outputs))
		if err != nil {
			return nil, err
		}
		return b.quantifiedTest(test, all, inner), nil
	}
	tests, err := b.overloads.CompareFields("=", left, scope.ExprsOf(inner.Outputs))
	if err != nil {
		return nil, err
	}
	e, p := plan.NewExpr(plan.InRows, types.Bool), b.NewProjection(inner.Node)
	for _, test := range tests {
		e.Args = append(e.Args, test.Args[0])
		e.Columns = append(e.Columns, p.Column(test.Args[1]).Column)
	}
	e.Query = b.Optimizer.Subquery(p.Finish())
	return build.NotIf(all, e), nil
}

// quantifiedTest is true if a test holds for any of a query's rows or, with all, fails for none.
func (b *SubqueryBinder) quantifiedTest(test *plan.Expr, all bool, inner scope.Selection) *plan.Expr {
	e := plan.NewExpr(plan.Any, types.Bool, plan.NewConst(types.Bool, types.NewBool(!all)))
	e.Comparison = functions.Equal
	b.AttachSubquery(e, inner.Node, test)
	return build.NotIf(all, e)
}
