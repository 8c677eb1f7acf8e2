package optimize

import (
	"slices"

	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/sql/functions"
	"github.com/eddydb/eddy/sql/types"
)

func isEquality(e *plan.Expr) bool { return e.Op == plan.Compare && e.Comparison == functions.Equal }

func equality(a, b *plan.Expr) *plan.Expr {
	e := plan.NewExpr(plan.Compare, types.Bool, a, b)
	e.Comparison = functions.Equal
	return e
}

// columnOf returns the column that e refers to, or 0 if e is anything else.
func columnOf(e *plan.Expr) plan.Column {
	e = e.Unlabelled()
	if e.Op == plan.ColumnRef {
		return e.Column
	}
	return 0
}

// equalityOperands returns the operands of an equality, in an order in which the first is independent
// of notFirst and the second of notSecond. It reports false if there is no such order.
func equalityOperands(e *plan.Expr, notFirst, notSecond plan.Columns) (first, second *plan.Expr, ok bool) {
	if !isEquality(e) {
		return nil, nil, false
	}
	first = e.Args[0]
	second = e.Args[1]
	if !independent(first, notFirst) || !independent(second, notSecond) {
		first, second = second, first
	}
	return first, second, independent(first, notFirst) && independent(second, notSecond)
}

func hasSubquery(e *plan.Expr) bool {
	return e.Query != nil || slices.ContainsFunc(e.Args, hasSubquery)
}

func size(e *plan.Expr) (n int) {
	plan.Walk([]*plan.Expr{e}, func(*plan.Expr) { n++ })
	return n
}

// replaceColumns returns a copy of e with its references replaced, except in subqueries.
func replaceColumns(e *plan.Expr, replace func(ref *plan.Expr) *plan.Expr) *plan.Expr {
	if e.Op == plan.ColumnRef {
		return replace(e)
	}
	replaced := *e
	replaced.Args = make([]*plan.Expr, len(e.Args))
	for i, arg := range e.Args {
		replaced.Args[i] = replaceColumns(arg, replace)
	}
	return &replaced
}

// simplified turns an OR of equalities into IN. From any other OR it factors out the
// equalities between columns that all of its arms share, so that they can be join keys.
func simplified(conditions []*plan.Expr) (result []*plan.Expr) {
	for _, e := range conditions {
		if e.Op != plan.Or {
			result = append(result, e)
			continue
		}
		if list := asList(e); list != nil {
			result = append(result, list)
			continue
		}
		result = append(result, sharedEqualities(e.Args)...)
		result = append(result, e)
	}
	return result
}

// asList returns an OR as one column's IN, or nil.
func asList(or *plan.Expr) *plan.Expr {
	first := or.Args[0]
	if !isEquality(first) && first.Op != plan.In || hasSubquery(or) {
		return nil
	}
	for _, subject := range first.Args[:2] {
		if list := asListOf(subject, or.Args); list != nil {
			return list
		}
	}
	return nil
}

// asListOf returns "subject IN (...)" if subject is a column that each arm only compares with values, or else nil.
func asListOf(subject *plan.Expr, arms []*plan.Expr) *plan.Expr {
	column := columnOf(subject)
	if column == 0 {
		return nil
	}
	list := plan.NewExpr(plan.In, types.Bool, subject)
	for _, arm := range arms {
		values := valuesOf(column, arm)
		if values == nil || plan.KeyValues(values).HasArray() || !plan.SameEquality(subject, arm.Args[0]) {
			return nil
		}
		list.Args = append(list.Args, values...)
	}
	return list
}

// valuesOf returns the values to which a condition limits a column, if it says nothing else.
func valuesOf(column plan.Column, e *plan.Expr) []*plan.Expr {
	switch {
	case (isEquality(e) || e.Op == plan.In) && columnOf(e.Args[0]) == column:
		return e.Args[1:]
	case isEquality(e) && columnOf(e.Args[1]) == column:
		return e.Args[:1]
	}
	return nil
}

// sharedEqualities returns the equalities between two columns that every arm has.
func sharedEqualities(arms []*plan.Expr) (shared []*plan.Expr) {
	for _, e := range arms[0].Conjuncts() {
		pair := equatedColumns(e)
		isSame := func(other *plan.Expr) bool {
			return equatedColumns(other) == pair && plan.SameEquality(e.Args[0], other.Args[0])
		}
		lacksIt := func(arm *plan.Expr) bool { return !slices.ContainsFunc(arm.Conjuncts(), isSame) }
		if pair[0] != 0 && !slices.ContainsFunc(arms[1:], lacksIt) {
			shared = append(shared, e)
		}
	}
	return shared
}

// equatedColumns returns the columns of an equality, the lower first. That is 0 unless e equates two columns.
func equatedColumns(e *plan.Expr) [2]plan.Column {
	if !isEquality(e) {
		return [2]plan.Column{}
	}
	a := columnOf(e.Args[0])
	b := columnOf(e.Args[1])
	return [2]plan.Column{min(a, b), max(a, b)}
}

// rejectsNulls reports whether one of conditions cannot be true while all of columns are NULL.
func rejectsNulls(conditions []*plan.Expr, columns plan.Columns) bool {
	return slices.ContainsFunc(conditions, func(e *plan.Expr) bool {
		switch {
		case e.Op == plan.And:
			return rejectsNulls(e.Args, columns)
		case e.Op == plan.Or:
			return !slices.ContainsFunc(e.Args, func(arm *plan.Expr) bool { return !rejectsNulls([]*plan.Expr{arm}, columns) })
		case e.Op == plan.Not && e.Args[0].Op == plan.IsNull:
			return becomesNull(e.Args[0].Args[0], columns)
		case e.Op == plan.Any, e.Op == plan.In:
			return becomesNull(e.Args[0], columns)
		}
		return becomesNull(e, columns)
	})
}

// becomesNull reports whether e is NULL whenever all of columns are.
func becomesNull(e *plan.Expr, columns plan.Columns) bool {
	switch e.Op {
	case plan.ColumnRef:
		return columns.Has(e.Column)
	case plan.Relabel, plan.Constrain, plan.Not:
		return becomesNull(e.Args[0], columns)
	case plan.In: // an array may be empty
		return !plan.KeyValues(e.Args[1:]).HasArray() && becomesNull(e.Args[0], columns)
	case plan.Call, plan.Compare:
		return (e.Op == plan.Compare || !e.Function.CalledOnNull) &&
			slices.ContainsFunc(e.Args, func(arg *plan.Expr) bool { return becomesNull(arg, columns) })
	}
	return false
}
