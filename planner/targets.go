package planner

import (
	"cmp"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/eddydb/eddy/sql/sqlerr"
)

// targets binds a select list or a RETURNING list.
func (b *binder) targets(s *scope, nodes []*pg.Node) ([]output, error) {
	outputs := []output{}
	for _, node := range nodes {
		target := node.GetResTarget()
		columns, err := b.expanded(s, target.Val)
		if err != nil {
			return nil, err
		}
		if !endsInStar(target.Val) {
			columns[0].name = b.targetName(target)
		}
		outputs = append(outputs, columns...)
		if len(outputs) > MaxResultColumns {
			return nil, sqlerr.New(sqlerr.TooManyColumns, "target lists can have at most %d entries", MaxResultColumns)
		}
	}
	return outputs, nil
}

func (b *binder) targetName(target *pg.ResTarget) string {
	name, fallback := b.impliedName(target.Val)
	return cmp.Or(target.Name, name, fallback, "?column?")
}

// impliedName returns the name that PostgreSQL gives an unnamed column. A
// fallback gives way to that of an enclosing cast or CASE.
func (b *binder) impliedName(node *pg.Node) (name, fallback string) {
	switch n := node.GetNode().(type) {
	case *pg.Node_ColumnRef:
		name = lastField(n.ColumnRef.Fields)
	case *pg.Node_AIndirection:
		name, fallback = b.impliedName(n.AIndirection.Arg)
		name = cmp.Or(lastField(n.AIndirection.Indirection), name)
	case *pg.Node_AArrayExpr:
		name = "array"
	case *pg.Node_RowExpr:
		name = "row"
	case *pg.Node_FuncCall:
		name, _ = builtinName(n.FuncCall.Funcname)
	case *pg.Node_TypeCast:
		name, _ = b.impliedName(n.TypeCast.Arg)
		fallback, _ = builtinName(n.TypeCast.TypeName.Names)
	case *pg.Node_CollateClause:
		return b.impliedName(n.CollateClause.Arg)
	case *pg.Node_CaseExpr:
		name, _ = b.impliedName(n.CaseExpr.Defresult)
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
		name = b.subqueryNames[n.SubLink]
	}
	return name, fallback
}
