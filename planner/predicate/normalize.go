package predicate

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/sql/functions"
	"github.com/eddydb/eddy/sql/types"
)

// normalizer turns expressions into terms.
type normalizer struct {
	terms
	ctx     *functions.Context
	resolve func(input *plan.Expr) *plan.Expr
	known   map[*plan.Expr]*term
	// shared holds the operand of each Let whose body is being normalized.
	shared map[plan.Column]*term
	// elements holds the items of each term that is an ARRAY[...] of one dimension.
	elements map[*term][]*term
}

func newNormalizer(ctx *functions.Context, resolve func(*plan.Expr) *plan.Expr) *normalizer {
	return &normalizer{
		terms:    terms{interned: map[termKey]*term{}, typeIDs: map[*types.Type]int{}},
		ctx:      ctx,
		resolve:  resolve,
		known:    map[*plan.Expr]*term{},
		shared:   map[plan.Column]*term{},
		elements: map[*term][]*term{},
	}
}

func (n *normalizer) term(e *plan.Expr) *term {
	if len(n.shared) > 0 { // the same body means something else outside its Let
		return n.normalize(e)
	}
	t := n.known[e]
	if t == nil {
		t = n.normalize(e)
		n.known[e] = t
	}
	return t
}

func (n *normalizer) normalize(e *plan.Expr) *term {
	switch e.Op {
	case plan.Const:
		return n.constant(e.Value)
	case plan.Literal, plan.Param:
		return n.input(e)
	case plan.ColumnRef:
		if operand := n.shared[e.Column]; operand != nil {
			return operand
		}
		return n.intern(head{op: plan.ColumnRef, number: int(e.Column)})
	case plan.Let:
		n.shared[e.Column] = n.term(e.Args[0])
		defer delete(n.shared, e.Column)
		return n.term(e.Args[1])
	}
	args := mapped(e.Args, n.term)
	switch e.Op {
	case plan.Relabel:
		return args[0]
	case plan.Call:
		return n.call(e.Function, mapped(e.Args, typeOf), args)
	case plan.Constrain:
		return n.constrain(e, args[0])
	case plan.Compare:
		return n.compare(e.Args[0].Order(), args[0], e.Comparison, args[1])
	case plan.In:
		return n.in(e.Args[0].Order(), args[0], args[1:])
	case plan.And, plan.Or:
		return n.connect(e.Op, args)
	case plan.Not:
		return n.not(args[0])
	case plan.IsNull:
		if args[0].op == plan.Const {
			return n.boolean(args[0].isNull())
		}
	case plan.Coalesce:
		first := slices.IndexFunc(args, func(arg *term) bool { return !arg.isNull() })
		if first >= 0 && args[first].op == plan.Const {
			return args[first]
		}
	case plan.IsDistinct, plan.Extreme:
		return n.intern(head{op: e.Op, comparison: e.Comparison, order: e.Args[0].Order()}, args...)
	case plan.Subquery, plan.Exists, plan.Any, plan.InRows:
		return n.intern(head{op: e.Op, comparison: e.Comparison, query: e.Query, name: fmt.Sprint(e.Column, e.Columns)}, args...)
	}
	return n.intern(head{op: e.Op, comparison: e.Comparison}, args...)
}

func typeOf(e *plan.Expr) *types.Type { return e.Type }

func (n *normalizer) input(e *plan.Expr) *term {
	resolved := n.resolve(e)
	if resolved.Op == plan.Const {
		return n.constant(resolved.Value)
	}
	return n.intern(head{op: resolved.Op, number: resolved.Index})
}

func (n *normalizer) constrain(e *plan.Expr, arg *term) *term {
	if arg.isNull() {
		return arg
	}
	if arg.op == plan.Const {
		if fitted, err := e.Type.Modifiers.Apply(arg.value, e.Modifier, e.Explicit); err == nil {
			return n.constant(fitted)
		}
	}
	name := n.signature(fmt.Sprint(e.Modifier, e.Explicit), e.Type, nil)
	return n.intern(head{op: plan.Constrain, name: name, strict: true}, arg)
}

// negators gives the operators that are the NOT of another.
var negators = map[string]string{"!~~": "~~", "!~~*": "~~*", "!~": "~", "!~*": "~*"}

func (n *normalizer) call(f *functions.Function, argTypes []*types.Type, args []*term) *term {
	if value, ok := n.fold(f, args); ok {
		return n.constant(value)
	}
	if f.Quantifier != nil {
		if items, known := n.itemsOf(args[1]); known {
			return n.quantified(f.Quantifier, args[0], items)
		}
	}
	positive, negated := negators[f.Name]
	name := n.signature(cmp.Or(positive, f.Name)+" "+f.Variant, f.Result, argTypes)
	t := n.intern(head{op: plan.Call, name: name, strict: !f.CalledOnNull}, args...)
	if negated {
		return n.not(t)
	}
	if f.ListsItems {
		n.elements[t] = args
	}
	return t
}

// fold calls an immutable built-in function of constants. One that fails is left for the executor.
func (n *normalizer) fold(f *functions.Function, args []*term) (types.Value, bool) {
	isVariable := func(arg *term) bool { return arg.op != plan.Const }
	if f.Volatility != functions.Immutable || f.Scalar == nil || f.Stored != nil || slices.ContainsFunc(args, isVariable) {
		return types.Null, false
	}
	if !f.CalledOnNull && slices.ContainsFunc(args, (*term).isNull) {
		return types.Null, true
	}
	value, err := f.Scalar(n.ctx, mapped(args, func(arg *term) types.Value { return arg.value }))
	return value, err == nil
}

// itemsOf returns the items of an array, if they are known. To ANY and ALL, a NULL array is like one NULL item.
func (n *normalizer) itemsOf(array *term) (items []*term, known bool) {
	switch {
	case array.isNull():
		return []*term{array}, true
	case array.op == plan.Const:
		return mapped(array.value.List().Items, n.constant), true
	}
	items, known = n.elements[array]
	return items, known
}

func (n *normalizer) in(order types.Order, subject *term, list []*term) *term {
	var arms []*term
	for _, entry := range list {
		values, known := []*term{entry}, true
		if entry.op == plan.Items {
			values, known = n.itemsOf(entry.args[0])
		}
		if !known {
			arms = append(arms, n.intern(head{op: plan.In, order: order}, subject, entry))
		}
		for _, value := range values {
			arms = append(arms, n.compare(order, subject, functions.Equal, value))
		}
	}
	return n.connect(plan.Or, arms)
}

func (n *normalizer) quantified(q *functions.Quantifier, subject *term, items []*term) *term {
	tests := mapped(items, func(item *term) *term {
		if q.Operator.Comparison != 0 {
			return n.compare(q.Order(), subject, q.Operator.Comparison, item)
		}
		return n.call(q.Operator, q.Operator.Args, []*term{subject, item})
	})
	if q.All {
		return n.connect(plan.And, tests)
	}
	return n.connect(plan.Or, tests)
}
