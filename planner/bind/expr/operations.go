package expr

import (
	"strings"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/eddydb/eddy/planner/bind/build"
	"github.com/eddydb/eddy/planner/bind/scope"
	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/planner/syntax"
)

func (b *Binder) operation(s *scope.Scope, node *pg.A_Expr) (*plan.Expr, error) {
	var bind func(symbol string, args ...*plan.Expr) (*plan.Expr, error)
	switch node.Kind {
	case pg.A_Expr_Kind_AEXPR_OP, pg.A_Expr_Kind_AEXPR_LIKE, pg.A_Expr_Kind_AEXPR_ILIKE, pg.A_Expr_Kind_AEXPR_SIMILAR:
		bind = b.overloads.Operator
	case pg.A_Expr_Kind_AEXPR_DISTINCT, pg.A_Expr_Kind_AEXPR_NOT_DISTINCT:
		bind = func(_ string, args ...*plan.Expr) (*plan.Expr, error) {
			e, err := b.overloads.IsDistinct(args[0], args[1])
			return build.NotIf(node.Kind == pg.A_Expr_Kind_AEXPR_NOT_DISTINCT, e), err
		}
	case pg.A_Expr_Kind_AEXPR_OP_ANY, pg.A_Expr_Kind_AEXPR_OP_ALL:
		bind = func(symbol string, args ...*plan.Expr) (*plan.Expr, error) {
			return b.overloads.OverArray(symbol, node.Kind == pg.A_Expr_Kind_AEXPR_OP_ALL, args[0], args[1])
		}
	case pg.A_Expr_Kind_AEXPR_NULLIF:
		bind = b.overloads.NullIf
	case pg.A_Expr_Kind_AEXPR_IN:
		bind = b.overloads.InList
	case pg.A_Expr_Kind_AEXPR_BETWEEN, pg.A_Expr_Kind_AEXPR_NOT_BETWEEN,
		pg.A_Expr_Kind_AEXPR_BETWEEN_SYM, pg.A_Expr_Kind_AEXPR_NOT_BETWEEN_SYM:
		bind = b.overloads.Between
	default:
		return nil, syntax.Unsupported(node.Kind.String())
	}
	symbol := b.operatorSymbol(node.Name)
	if e, err := b.rowOperation(s, node, symbol); e != nil || err != nil {
		return e, err
	}
	var operands []*pg.Node
	if node.Lexpr != nil {
		operands = append(operands, node.Lexpr)
	}
	if list := node.Rexpr.GetList(); list != nil {
		operands = append(operands, list.Items...)
	} else {
		operands = append(operands, node.Rexpr)
	}
	args, err := b.BindAll(s, operands)
	if err != nil {
		return nil, err
	}
	return bind(symbol, args...)
}

// operatorSymbol returns an operator as the overloads take it: after its schema and a dot, if one is written.
func (b *Binder) operatorSymbol(nodes []*pg.Node) string {
	parts := syntax.Words(nodes)
	if len(parts) > 1 {
		b.names.NeedUsage(parts[len(parts)-2])
	}
	return strings.Join(parts[max(len(parts)-2, 0):], ".")
}
