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

// columnOf returns the column that e is, or 0.
func columnOf(e *plan.Expr) plan.Column {
	if e = e.Unlabelled(); e.Op == plan.ColumnRef {
		return e.Column
	}
	return 0
}

func referenceTo(column plan.Column, t *types.Type) *plan.Expr {
	ref := plan.NewExpr(plan.ColumnRef, t)
	ref.Column = column
	return ref
}

// sides returns the operands of an equality, if the first is independent of notFirst
// and the second of notSecond.
func sides(e *plan.Expr, notFirst, notSecond plan.Columns) (first, second *plan.Expr, ok bool) {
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

// simplified turns an OR of equalities into IN, and draws out of any other OR the
// equalities of columns that all of its arms have.
func simplified(conditions []*plan.Expr) (result []*plan.Expr) {
	for _, e := range conditions {
		if e.Op != plan.Or {
			result = append(result, e)
		} else if list := asList(e); list != nil {
			result = append(result, list)
		} else {
			result = append(append(result, sharedEqualities(e.Args)...), e)
		}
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
		list, column := plan.NewExpr(plan.In, types.Bool, subject), columnOf(subject)
		if column != 0 && !slices.ContainsFunc(or.Args, func(arm *plan.Expr) bool {
			values := valuesOf(column, arm)
			list.Args = append(list.Args, values...)
			return values == nil || plan.KeyValues(values).HasArray()
		}) {
			return list
		}
	}
	return nil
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

func sharedEqualities(arms []*plan.Expr) []*plan.Expr {
	pair := func(e *plan.Expr) [2]plan.Column {
		if !isEquality(e) {
			return [2]plan.Column{}
		}
		a, b := columnOf(e.Args[0]), columnOf(e.Args[1])
		return [2]plan.Column{min(a, b), max(a, b)}
	}
	return slices.DeleteFunc(arms[0].Conjuncts(), func(e *plan.Expr) bool {
		return pair(e)[0] == 0 || slices.ContainsFunc(arms[1:], func(arm *plan.Expr) bool {
			return !slices.ContainsFunc(arm.Conjuncts(), func(other *plan.Expr) bool { return pair(other) == pair(e) })
		})
	})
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
