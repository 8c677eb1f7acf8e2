package dataflow

import (
	"slices"

	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/sql/functions"
	"github.com/eddydb/eddy/sql/types"
)

// subqueries turns each subquery in exprs that reads tables into a join with input, and
// overwrites the subquery with an expression for its result. No such join adds or drops a row.
func (b *builder) subqueries(input rows, exprs []*plan.Expr) rows {
	for _, e := range exprs {
		if e.Op == plan.Let {
			b.lets.Add(e.Column)
		}
		input = b.subqueries(input, e.Args)
		if e.Query == nil || !readsTables(e.Query) {
			continue
		}
		if reads(e).Intersects(b.lets) {
			b.refuse("a subquery is tested against an operand that another test shares")
		} else if input.size > MaxOperators {
			b.refuse("it needs more than %d operators", MaxOperators)
		}
		if b.obstacle != "" {
			break
		}
		var outcome *plan.Expr
		input, outcome = b.subquery(input, e)
		*e = *outcome.CollatedLike(e)
	}
	return input
}

func (b *builder) subquery(input rows, e *plan.Expr) (_ rows, outcome *plan.Expr) {
	single := atMostOne(e.Query)
	inner, first := b.once(e.Query, func() rows { return b.translate(e.Query) })
	correlated := plan.UsageOfNode(inner.Node).Free().Intersects(definedBy(input.Node))
	if first && (e.Op == plan.Exists && correlated || b.nullAsFalse[e]) {
		if marked, matched := b.mark(input, inner, e); matched != nil {
			return marked, matched
		}
	}
	switch {
	case e.Op == plan.Exists:
		tests, found := b.summary(b.firstRows(inner, 1), nil)
		return b.attach(input, tests, nil), found[0]
	case e.Op == plan.Subquery:
		return b.scalar(input, inner, referenceTo(e.Column, e.Type), single, first)
	case correlated:
		return b.anyOfCorrelated(input, inner, e)
	case e.Op == plan.InRows:
		return b.refuse("it has an IN over several columns that is not a plain condition"), boolean(false)
	}
	return b.anyOf(input, inner, e)
}

// mark evaluates an EXISTS, or an IN that need not tell NULL from false, by a mark join.
// The outcome is nil if the join has no key by which to look a match up.
func (b *builder) mark(input, inner rows, e *plan.Expr) (_ rows, outcome *plan.Expr) {
	var on []*plan.Expr
	switch e.Op {
	case plan.Any:
		on = append(on, compare(e.Args[0], functions.Equal, plan.ReferenceLike(e.Column, e.Args[0])))
	case plan.InRows:
		on = equalities(e.Args, b.references(e.Columns))
	}
	marked := b.join(plan.SemiJoin, input, inner, on)
	j := marked.Node.(*Join)
	if j.Method == Probed && j.LeftKeys != nil {
		outcome = b.NewColumn(types.Bool)
		j.Mark = outcome.Column
	}
	return marked, outcome
}

// asCondition copies the ANDs and ORs at the top of a condition, and adds the IN tests under them to nullAsFalse.
func (b *builder) asCondition(e *plan.Expr) *plan.Expr {
	copied := *e
	switch {
	case e.Op == plan.InRows || e.Op == plan.Any && e.Comparison == functions.Equal:
		b.nullAsFalse[&copied] = true
	case e.Op == plan.And || e.Op == plan.Or:
		copied.Args = make([]*plan.Expr, len(e.Args))
		for i, arg := range e.Args {
			copied.Args[i] = b.asCondition(arg)
		}
	default:
		return e
	}
	return &copied
}

// attach adds the columns of right, which has at most one match for each row of input.
func (b *builder) attach(input, right rows, on []*plan.Expr) rows {
	right.order = nil
	right.sorted = true
	return b.join(plan.LeftJoin, input, right, on)
}

// atMostOne reports whether an ordinary plan can never have two rows.
func atMostOne(node plan.Node) bool {
	switch n := node.(type) {
	case *plan.Scan:
		return n.Access.Point() && !slices.ContainsFunc(n.Access.Fixed, plan.KeyValues.Several)
	case *plan.Aggregate:
		return len(n.GroupBy) == 0
	case *plan.Subplan, *plan.Project, *plan.Filter:
		return atMostOne(*node.Parts().Inputs[0])
	}
	return false
}

// firstRows limits input to count rows, where that saves reading and takes no more memory.
func (b *builder) firstRows(input rows, count int64) rows {
	if !input.sorted || !Stateless(input.Node) {
		return input
	}
	return b.topK(input, null(types.Int8), integer(count))
}

// summary returns one row that says, for each of tests, whether any row passes it. Every row passes
// a nil test. Unlike a count, such a flag seldom changes, so few changes travel on from it.
func (b *builder) summary(input rows, tests ...*plan.Expr) (_ rows, found []*plan.Expr) {
	calls := make([]plan.AggregateCall, len(tests))
	counts := make([]*plan.Expr, len(tests))
	for i, test := range tests {
		calls[i], counts[i] = b.count(test)
	}
	result := b.aggregate(input, nil, calls...)
	found = make([]*plan.Expr, len(tests))
	for i, count := range counts {
		result, found[i] = b.computed(result, compare(count, functions.Greater, integer(0)))
	}
	return result, found
}

func (b *builder) scalar(input, inner rows, value *plan.Expr, single, first bool) (_ rows, outcome *plan.Expr) {
	if single {
		inner, outcome = b.computed(inner, value)
		if !first {
			inner = buffered(inner)
		}
		return b.attach(input, inner, nil), outcome
	}
	outcome = b.NewColumn(value.Type)
	only := plan.AggregateCall{Column: outcome.Column, Function: functions.OnlyValue, Args: []*plan.Expr{value}}
	return b.attach(input, b.aggregate(b.firstRows(inner, 2), nil, only), nil), outcome
}

// threeValued returns an expression that is true if holds is, NULL if unknown is true, and false otherwise.
func threeValued(holds, unknown *plan.Expr) *plan.Expr {
	return logic(plan.Case, holds, boolean(true), unknown, null(types.Bool), boolean(false))
}

func (b *builder) anyOfCorrelated(input, inner rows, e *plan.Expr) (_ rows, outcome *plan.Expr) {
	test := compare(e.Args[0], e.Comparison, plan.ReferenceLike(e.Column, e.Args[0]))
	if e.Op == plan.InRows {
		test = logic(plan.And, equalities(e.Args, b.references(e.Columns))...)
	}
	tests, found := b.summary(inner, test, logic(plan.IsNull, test))
	return b.attach(input, tests, nil), threeValued(found[0], found[1])
}

// anyOf decides equality by a join, and any other comparison from the two extremes.
func (b *builder) anyOf(input, inner rows, e *plan.Expr) (_ rows, outcome *plan.Expr) {
	subject := e.Args[0]
	value := plan.ReferenceLike(e.Column, subject)
	var holds *plan.Expr
	if e.Comparison == functions.Equal {
		values, member := b.computed(inner, value)
		holds = compare(subject, functions.Equal, member)
		input = b.attach(input, b.aggregate(values, []plan.Column{member.Column}), []*plan.Expr{holds})
	} else {
		var extremes []plan.AggregateCall
		holds = logic(plan.Or)
		for _, name := range []string{"min", "max"} {
			end := b.NewColumnLike(value)
			extreme := &functions.Function{Name: name}
			extremes = append(extremes, plan.AggregateCall{Column: end.Column, Function: extreme, Args: []*plan.Expr{value}})
			holds.Args = append(holds.Args, compare(subject, e.Comparison, end))
		}
		input = b.attach(input, b.aggregate(inner, nil, extremes...), nil)
	}
	tests, found := b.summary(inner, nil, logic(plan.IsNull, value))
	hasRows := found[0]
	hasNull := found[1]
	unknown := logic(plan.Or, hasNull, logic(plan.And, hasRows, logic(plan.IsNull, subject)))
	return b.attach(input, tests, nil), threeValued(holds, unknown)
}
