package plan

import "github.com/eddydb/eddy/sql/functions"

// Usage is what a part of a plan depends on and provides, subqueries included.
type Usage struct {
	reads Columns
	// Defines holds every column that is defined inside.
	Defines    Columns
	Volatility functions.Volatility
	// Locks is set if it locks rows.
	Locks bool
}

// UsageOf analyses expressions.
func UsageOf(exprs ...*Expr) Usage {
	var u Usage
	for _, e := range exprs {
		u.addExpr(e)
	}
	return u
}

// UsageOfNode analyses an operator and its inputs.
func UsageOfNode(node Node) Usage {
	var u Usage
	u.addNode(node)
	return u
}

// Free returns the columns that must be set from outside.
func (u Usage) Free() Columns { return u.reads.Without(u.Defines) }

// Volatile reports whether two evaluations may differ.
func (u Usage) Volatile() bool { return u.Volatility == functions.Volatile }

// Constant reports whether every evaluation in one statement gives one result.
func (u Usage) Constant() bool { return !u.Volatile() && u.Free().Empty() }

func (u *Usage) addExpr(e *Expr) {
	switch e.Op {
	case ColumnRef:
		u.reads.Add(e.Column)
	case Let:
		u.Defines.Add(e.Column)
	case Call:
		u.Volatility = max(u.Volatility, e.Function.Volatility)
	case Subquery, Exists, Any, InRows:
		u.addNode(e.Query)
	}
	for _, arg := range e.Args {
		u.addExpr(arg)
	}
}

func (u *Usage) addNode(node Node) {
	switch n := node.(type) {
	case *Lock:
		u.Locks = true
	case *With:
		u.Volatility = max(u.Volatility, n.Volatility)
	case *Aggregate:
		u.addCalls(n.Calls)
	case *Window:
		u.addCalls(n.Calls)
	}
	parts := node.Parts()
	u.reads.Add(parts.Reads...)
	for _, column := range parts.Defines {
		if column != 0 {
			u.Defines.Add(column)
		}
	}
	for _, e := range parts.Exprs {
		u.addExpr(e)
	}
	for _, input := range parts.Inputs {
		u.addNode(*input)
	}
}

func (u *Usage) addCalls(calls []AggregateCall) {
	for _, call := range calls {
		u.Volatility = max(u.Volatility, call.Function.Volatility)
	}
}

// Walk calls visit for each expression and its arguments, but does not enter
// subqueries.
func Walk(exprs []*Expr, visit func(*Expr)) {
	for _, e := range exprs {
		visit(e)
		Walk(e.Args, visit)
	}
}
