package planner

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/sql/functions"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
)

func (b *binder) innerSelect(s *scope, link *pg.SubLink) (selection, error) {
	if slices.Contains([]string{defaultClause, transformClause, checkClause, generationClause, indexClause, indexPredicateClause, copyWhereClause, executeClause}, s.clause) {
		return selection{}, sqlerr.New(sqlerr.FeatureNotSupported, "cannot use subquery in %s", s.clause[:len(s.clause)-1])
	}
	return b.typedSelect(s, link.Subselect.GetSelectStmt())
}

func (b *binder) subquery(s *scope, link *pg.SubLink) (*plan.Expr, error) {
	inner, err := b.innerSelect(s, link)
	if err != nil {
		return nil, err
	}
	switch link.SubLinkType {
	case pg.SubLinkType_EXISTS_SUBLINK:
		e := plan.NewExpr(plan.Exists, types.Bool)
		e.Query, b.subqueryNames[link] = b.optimizer.Subquery(inner.node), "exists"
		return e, nil
	case pg.SubLinkType_EXPR_SUBLINK:
		if len(inner.outputs) != 1 {
			return nil, sqlerr.New(sqlerr.SyntaxError, "subquery must return only one column")
		}
		value := inner.outputs[0].expr
		e := plan.NewExpr(plan.Subquery, value.Type)
		e.Modifier, b.subqueryNames[link] = value.Modifier, inner.outputs[0].name
		e.Collation = columnCollation(value)
		e.Domain = value.Domain
		b.attach(e, inner.node, value)
		return e, nil
	case pg.SubLinkType_ARRAY_SUBLINK:
		b.subqueryNames[link] = "array"
		return b.arraySubquery(inner)
	case pg.SubLinkType_ANY_SUBLINK, pg.SubLinkType_ALL_SUBLINK:
		return b.quantified(s, link, inner)
	}
	return nil, unsupported(link.SubLinkType.String())
}

// attach makes e read value from each row of node.
func (b *binder) attach(e *plan.Expr, node plan.Node, value *plan.Expr) {
	p := b.projection(node)
	e.Column = p.column(value).Column
	e.Query = b.optimizer.Subquery(p.finish())
}

var opposites = map[functions.Comparison]functions.Comparison{
	functions.Equal: functions.NotEqual, functions.NotEqual: functions.Equal,
	functions.Less: functions.GreaterOrEqual, functions.GreaterOrEqual: functions.Less,
	functions.Greater: functions.LessOrEqual, functions.LessOrEqual: functions.Greater,
}

// quantified binds IN, ANY and ALL. ALL holds where ANY of the opposite does not.
func (b *binder) quantified(s *scope, link *pg.SubLink, inner selection) (*plan.Expr, error) {
	subject, err := b.testedFields(s, link.Testexpr)
	if err == nil {
		err = checkWidth(inner, len(subject))
	}
	if err != nil {
		return nil, err
	}
	symbol := "="
	if link.OperName != nil {
		symbol, err = operatorName(link.OperName)
		if err != nil {
			return nil, err
		}
	}
	all := link.SubLinkType == pg.SubLinkType_ALL_SUBLINK
	if len(subject) != 1 {
		return b.quantifiedRow(symbol, all, subject, inner)
	}
	test, err := b.comparison("ANY or ALL", symbol, subject[0], inner.outputs[0].expr)
	if err != nil {
		return nil, err
	}
	e := plan.NewExpr(plan.Any, types.Bool, test.Args[0])
	b.attach(e, inner.node, test.Args[1])
	e.Comparison = test.Comparison
	if all {
		e.Comparison = opposites[test.Comparison]
	}
	return notIf(all, e), nil
}

func (b *binder) testedFields(s *scope, node *pg.Node) ([]*plan.Expr, error) {
	if isRow(node) {
		return b.fields(s, node)
	}
	return b.exprs(s, []*pg.Node{node})
}

func checkWidth(inner selection, width int) error {
	if len(inner.outputs) > width {
		return sqlerr.New(sqlerr.SyntaxError, "subquery has too many columns")
	}
	if len(inner.outputs) < width {
		return sqlerr.New(sqlerr.SyntaxError, "subquery has too few columns")
	}
	return nil
}
