package plan

import (
	"cmp"

	"github.com/eddydb/eddy/sql/types"
)

// Order returns the order by which e's values sort: that of its type under its collation.
func (e *Expr) Order() types.Order { return e.Type.OrderIn(CollationOf(e).Name) }

// CommonOrder returns the order by which operands of one type are compared with each other.
func CommonOrder(operands ...*Expr) types.Order {
	return operands[0].Type.OrderIn(CommonCollation(operands).Name)
}

// HashOrders returns the orders by which to hash expressions or test them for equality, on which no collation has an effect.
func HashOrders(exprs ...*Expr) types.Orders {
	orders := make(types.Orders, len(exprs))
	for i, e := range exprs {
		orders[i] = e.Type.Order
	}
	return orders
}

// ColumnOrders is HashOrders for columns of the plan.
func (p *Plan) ColumnOrders(columns []Column) types.Orders {
	orders := make(types.Orders, len(columns))
	for i, column := range columns {
		orders[i] = p.ColumnTypes[column].Order
	}
	return orders
}

// CollationOf derives an expression's collation as PostgreSQL does: from the strongest among its
// arguments or, if they have none, from its type. It is empty for a type that takes none.
func CollationOf(e *Expr) Collation {
	switch {
	case e.Type == nil || e.Type.Collation() == "" && e.Type != types.Unknown: // a call that yields a table has no type
		return Collation{}
	case e.Collation.Name != "":
		return e.Collation
	case e.Op == Let:
		return CollationOf(e.Args[1])
	}
	return cmp.Or(CommonCollation(e.Args), Collation{Name: e.Type.Collation()})
}

// CommonCollation returns the strongest collation among exprs: one that COLLATE gives, then any but the default.
func CommonCollation(exprs []*Expr) Collation {
	var common Collation
	for _, e := range exprs {
		if collation := CollationOf(e); strength(collation) > strength(common) {
			common = collation
		}
	}
	return common
}

func strength(collation Collation) int {
	switch {
	case collation.Explicit:
		return 3
	case collation.Name == "":
		return 0
	case collation.Name == types.DefaultCollation:
		return 1
	}
	return 2
}
