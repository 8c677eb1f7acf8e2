package build

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/sql/functions"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/types"
)

// Call calls a function on arguments that already have its types.
func Call(function *functions.Function, args ...*plan.Expr) *plan.Expr {
	e := plan.NewExpr(plan.Call, function.Result, args...)
	e.Function = function
	return e
}

// IsArray reports whether e has an array type.
func IsArray(e *plan.Expr) bool { return e.Type.Element != nil }

// ReferenceTo returns the first reference in exprs to one of columns, or nil.
func ReferenceTo(columns []plan.Column, exprs ...*plan.Expr) (found *plan.Expr) {
	plan.Walk(exprs, func(e *plan.Expr) {
		if e.Op == plan.ColumnRef && slices.Contains(columns, e.Column) {
			found = cmp.Or(found, e)
		}
	})
	return found
}

// TypesOf returns the type of each expression.
func TypesOf(exprs []*plan.Expr) []*types.Type {
	list := make([]*types.Type, len(exprs))
	for i, e := range exprs {
		list[i] = e.Type
	}
	return list
}

// StartOf returns the offset of an expression's leftmost token, or -1.
func StartOf(e *plan.Expr) int {
	start := -1
	plan.Walk([]*plan.Expr{e}, func(e *plan.Expr) {
		if e.Offset >= 0 && (start < 0 || e.Offset < start) {
			start = e.Offset
		}
	})
	return start
}

// IsImmutable reports whether e depends only on the columns that it reads.
func IsImmutable(e *plan.Expr) bool { return plan.UsageOf(e).Volatility == functions.Immutable }

// IsNotNull returns a test of e as a whole, even if it is a record.
func IsNotNull(e *plan.Expr) *plan.Expr { return Not(plan.NewExpr(plan.IsNull, types.Bool, e)) }

// Not negates a condition.
func Not(e *plan.Expr) *plan.Expr { return plan.NewExpr(plan.Not, types.Bool, e) }

// NotIf returns e, or its negation.
func NotIf(negated bool, e *plan.Expr) *plan.Expr {
	if negated {
		return Not(e)
	}
	return e
}

// OneRow returns a node that yields one row without columns.
func OneRow() plan.Node { return &plan.Values{Rows: [][]*plan.Expr{{}}} }

// FieldAt selects a field of a record by its position.
func FieldAt(record *plan.Expr, position int) *plan.Expr {
	e := Call(functions.FieldSelection(record.Type, position), record)
	e.Modifier = record.Type.Fields[position].Modifier
	e.Collation.Name = record.Type.Fields[position].Collation
	return e
}

// ColumnsOf returns the columns that references refer to.
func ColumnsOf(refs []*plan.Expr) []plan.Column {
	columns := make([]plan.Column, len(refs))
	for i, ref := range refs {
		columns[i] = ref.Column
	}
	return columns
}

// Filter returns the rows of node for which a condition, which may be nil, holds.
func Filter(node plan.Node, condition *plan.Expr) plan.Node {
	if condition == nil {
		return node
	}
	return &plan.Filter{Input: node, Conditions: condition.Conjuncts()}
}

// OIDText returns an object's OID as a constant of type text.
func OIDText(object schema.Object) *plan.Expr {
	return plan.NewConst(types.Text, types.NewString(strconv.Itoa(int(object.Head().ID))))
}

// IsRowID reports whether t is the type of ctid, or an array of it.
func IsRowID(t *types.Type) bool { return t.Innermost() == types.TID }

// ScanColumn refers to a column of a scan by its ordinal.
func ScanColumn(scan *plan.Scan, ordinal int) *plan.Expr {
	column := &scan.Table.Columns[ordinal]
	ref := plan.NewExpr(plan.ColumnRef, column.Type.Type)
	ref.Column = scan.Columns[ordinal]
	ref.Modifier = column.Modifier
	ref.Collation.Name = column.Collation
	return ref
}

// PointersTo returns the place of each expression, so that it can be replaced.
func PointersTo(exprs []*plan.Expr) []**plan.Expr {
	pointers := make([]**plan.Expr, len(exprs))
	for i := range exprs {
		pointers[i] = &exprs[i]
	}
	return pointers
}
