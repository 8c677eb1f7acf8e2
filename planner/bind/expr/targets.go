package expr

import (
	"cmp"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/eddydb/eddy/planner/bind/build"
	"github.com/eddydb/eddy/planner/bind/scope"
	"github.com/eddydb/eddy/planner/syntax"
	"github.com/eddydb/eddy/sql/sqlerr"
)

// Targets binds a select list or a RETURNING list.
func (b *Binder) Targets(s *scope.Scope, nodes []*pg.Node) ([]scope.Output, error) {
	outputs := []scope.Output{}
	for _, node := range nodes {
		target := node.GetResTarget()
		columns, err := b.expandStar(s, target.Val)
		if err != nil {
			return nil, err
		}
		if !syntax.EndsInStar(target.Val) {
			columns[0].Name = b.TargetName(target)
		}
		outputs = append(outputs, columns...)
		if len(outputs) > build.MaxResultColumns {
			return nil, sqlerr.New(sqlerr.TooManyColumns, "target lists can have at most %d entries", build.MaxResultColumns)
		}
	}
	return outputs, nil
}

// TargetName returns the name of a result's column.
func (b *Binder) TargetName(target *pg.ResTarget) string {
	name, fallback := impliedName(target.Val, b.Subqueries.columnNames)
	return cmp.Or(target.Name, name, fallback, "?column?")
}

// impliedName returns the name that PostgreSQL gives an unnamed column. A
// fallback gives way to that of an enclosing cast or CASE.
func impliedName(node *pg.Node, subqueries map[*pg.SubLink]string) (name, fallback string) {
	switch n := node.GetNode().(type) {
	case *pg.Node_ColumnRef:
		name = syntax.LastField(n.ColumnRef.Fields)
	case *pg.Node_AIndirection:
		name, fallback = impliedName(n.AIndirection.Arg, subqueries)
		name = cmp.Or(syntax.LastField(n.AIndirection.Indirection), name)
	case *pg.Node_AArrayExpr:
		name = "array"
	case *pg.Node_RowExpr:
		name = "row"
	case *pg.Node_FuncCall:
		name, _ = syntax.BuiltinName(n.FuncCall.Funcname)
	case *pg.Node_TypeCast:
		name, _ = impliedName(n.TypeCast.Arg, subqueries)
		fallback, _ = syntax.BuiltinName(n.TypeCast.TypeName.Names)
	case *pg.Node_CollateClause:
		return impliedName(n.CollateClause.Arg, subqueries)
	case *pg.Node_CaseExpr:
		name, _ = impliedName(n.CaseExpr.Defresult, subqueries)
		fallback = "case"
	case *pg.Node_GroupingFunc:
		name = "grouping"
	case *pg.Node_JsonObjectConstructor, *pg.Node_JsonArrayConstructor, *pg.Node_JsonArrayQueryConstructor,
		*pg.Node_JsonObjectAgg, *pg.Node_JsonArrayAgg:
		name = jsonConstructionOf(node).keyword()
	case *pg.Node_CoalesceExpr:
		name = "coalesce"
	case *pg.Node_MinMaxExpr:
		name = strings.ToLower(strings.TrimPrefix(n.MinMaxExpr.Op.String(), "IS_"))
	case *pg.Node_SqlvalueFunction:
		name = keywordOf(n.SqlvalueFunction)
	case *pg.Node_AExpr:
		if n.AExpr.Kind == pg.A_Expr_Kind_AEXPR_NULLIF {
			name = "nullif"
		}
	case *pg.Node_SubLink:
		name = subqueries[n.SubLink]
	}
	return name, fallback
}

// IndexKeyName returns the name that PostgreSQL gives an index's column that is an expression.
func IndexKeyName(node *pg.Node) string {
	name, fallback := impliedName(node, nil)
	return cmp.Or(name, fallback, "expr")
}
