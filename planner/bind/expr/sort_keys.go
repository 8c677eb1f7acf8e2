package expr

import (
	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/planner/syntax"
	"github.com/eddydb/eddy/sql/functions"
	"github.com/eddydb/eddy/sql/sqlerr"
)

const (
	EqualityOperator = "an equality operator"
	orderingOperator = "an ordering operator"
)

// SortKeys binds an ORDER BY, of which bind binds each expression.
func (b *Binder) SortKeys(nodes []*pg.Node, bind func(*pg.Node) (*plan.Expr, error)) ([]plan.SortKey, error) {
	return syntax.Each(nodes, func(node *pg.Node) (key plan.SortKey, err error) {
		by := node.GetSortBy()
		key.Expr, err = bind(by.Node)
		if err != nil {
			return key, err
		}
		key.Expr, err = b.coerce.DefaultToText(key.Expr)
		if err != nil {
			return key, err
		}
		key.Expr, err = b.CollatedKey(key.Expr)
		if err != nil {
			return key, err
		}
		key.Descending, err = b.descending(by, key.Expr)
		key.NullsFirst = syntax.NullsFirst(by.SortbyNulls, key.Descending)
		return key, err
	})
}

// descending returns the direction of a sort key, if it can be sorted.
func (b *Binder) descending(by *pg.SortBy, key *plan.Expr) (bool, error) {
	if by.UseOp == nil {
		return by.SortbyDir == pg.SortByDir_SORTBY_DESC, RequireOrdered(key, orderingOperator)
	}
	symbol := b.operatorSymbol(by.UseOp)
	operator, err := b.overloads.Operator(symbol, key, key)
	if err != nil {
		return false, syntax.Placed(err, by.Location)
	}
	if operator.Comparison != functions.Less && operator.Comparison != functions.Greater {
		return false, sqlerr.New(sqlerr.WrongObjectType, "operator %s is not a valid ordering operator", symbol).
			WithHint(`Ordering operators must be "<" or ">" members of btree operator families.`).At(int(by.Location))
	}
	return operator.Comparison == functions.Greater, RequireOrdered(key, orderingOperator)
}
