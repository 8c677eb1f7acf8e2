package collate

import (
	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/sql/types"
)

// ForStorage returns a collation as a column or a field of type t stores it: empty if it is the type's own, or if there is none.
func ForStorage(collation types.Collation, t *types.Type) types.Collation {
	if collation == t.Collation() || collation.IsConflict() {
		return ""
	}
	return collation
}

// With returns e with a collation. It leaves e as it is, since others may refer to it.
func With(e *plan.Expr, collation plan.Collation) *plan.Expr {
	if plan.CollationOf(e) == collation {
		return e
	}
	marked := *e
	marked.Collation = collation
	return &marked
}

// OfColumn returns the collation of a query's column that holds exprs. Outside the query, it is never explicit.
func OfColumn(exprs ...*plan.Expr) plan.Collation {
	return plan.Collation{Name: plan.CommonCollation(exprs).Name}
}
