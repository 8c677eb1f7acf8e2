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
		err = b.direct(&key, by)
		key.NullsFirst = syntax.NullsFirst(by.SortbyNulls, key.Descending)
		return key, err
	})
}

// direct gives a sort key its direction, and the collation by which its USING operator goes. It fails if the key cannot be sorted.
func (b *Binder) direct(key *plan.SortKey, by *pg.SortBy) error {
	if by.UseOp == nil {
		key.Descending = by.SortbyDir == pg.SortByDir_SORTBY_DESC
		return RequireOrdered(key.Expr, orderingOperator)
	}
	symbol := b.operatorSymbol(by.UseOp)
	operator, err := b.overloads.Operator(symbol, key.Expr, key.Expr)
	if err != nil {
		return syntax.Placed(err, by.Location)
	}
	if operator.Comparison != functions.Less && operator.Comparison != functions.Greater {
		return sqlerr.New(sqlerr.WrongObjectType, "operator %s is not a valid ordering operator", symbol).
			WithHint(`Ordering operators must be "<" or ">" members of btree operator families.`).At(int(by.Location))
	}
	key.Descending = operator.Comparison == functions.Greater
	key.Expr = key.Expr.CollatedLike(operator.Args[0])
	return RequireOrdered(key.Expr, orderingOperator)
}
