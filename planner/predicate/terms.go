package predicate

import (
	"encoding/binary"
	"fmt"

	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/sql/functions"
	"github.com/eddydb/eddy/sql/types"
)

// term is an expression in normal form. Terms are interned, so equal ones are one pointer.
type term struct {
	head
	id   int
	args []*term
	// value is set for a constant.
	value types.Value
	// negation is set once it has been worked out.
	negation *term
}

// head is what tells terms with the same arguments apart.
type head struct {
	op         plan.Op
	comparison functions.Comparison
	// order is the one by which a Compare goes.
	order types.Order
	// number is a column, or the index of a literal or a parameter.
	number int
	// name identifies a constant's value, a function's overload, a Constrain's modifier
	// or a subquery's columns.
	name  string
	query plan.Node
	// strict is set if the term is NULL whenever one of its arguments is.
	strict bool
}

type termKey struct {
	head
	args string
}

// terms interns terms.
type terms struct {
	interned map[termKey]*term
	typeIDs  map[*types.Type]int
}

func (ts *terms) intern(h head, args ...*term) *term {
	var ids []byte
	for _, arg := range args {
		ids = binary.AppendUvarint(ids, uint64(arg.id))
	}
	key := termKey{h, string(ids)}
	t := ts.interned[key]
	if t == nil {
		t = &term{head: h, id: len(ts.interned), args: args}
		ts.interned[key] = t
	}
	return t
}

func (ts *terms) typeID(t *types.Type) int {
	id, known := ts.typeIDs[t]
	if !known {
		id = len(ts.typeIDs)
		ts.typeIDs[t] = id
	}
	return id
}

func (ts *terms) constant(v types.Value) *term {
	t := ts.intern(head{op: plan.Const, name: string(types.AppendStored(nil, v))})
	t.value = v
	return t
}

func (ts *terms) boolean(b bool) *term { return ts.constant(types.NewBool(b)) }

func (t *term) isNull() bool { return t.op == plan.Const && t.value.IsNull() }

func (ts *terms) compare(order types.Order, left *term, comparison functions.Comparison, right *term) *term {
	if left.op != plan.Const || right.op != plan.Const {
		return ts.intern(head{op: plan.Compare, comparison: comparison, order: order, strict: true}, left, right)
	}
	if left.isNull() || right.isNull() {
		return ts.constant(types.Null)
	}
	return ts.boolean(comparison.Holds(order.Compare(left.value, right.value)))
}

// signature names an overload. The types are part of it, since a function may treat
// an integer and a bigint of one value differently.
func (ts *terms) signature(name string, result *types.Type, args []*types.Type) string {
	signature := fmt.Appendf(nil, "%q %d", name, ts.typeID(result))
	for _, t := range args {
		signature = binary.AppendUvarint(append(signature, ' '), uint64(ts.typeID(t)))
	}
	return string(signature)
}

// connect returns the flat AND or OR of terms.
func (ts *terms) connect(op plan.Op, operands []*term) *term {
	var flat []*term
	for _, operand := range operands {
		if operand.op == op {
			flat = append(flat, operand.args...)
		} else {
			flat = append(flat, operand)
		}
	}
	if len(flat) == 1 {
		return flat[0]
	}
	return ts.intern(head{op: op}, flat...)
}

var opposites = map[functions.Comparison]functions.Comparison{
	functions.Equal:          functions.NotEqual,
	functions.NotEqual:       functions.Equal,
	functions.Less:           functions.GreaterOrEqual,
	functions.LessOrEqual:    functions.Greater,
	functions.Greater:        functions.LessOrEqual,
	functions.GreaterOrEqual: functions.Less,
}

// not returns the negation of a condition, with NOT pushed as far down as it goes.
func (ts *terms) not(t *term) *term {
	if t.negation == nil {
		t.negation = ts.negate(t)
	}
	return t.negation
}

func (ts *terms) negate(t *term) *term {
	switch t.op {
	case plan.Const:
		if t.isNull() {
			return t
		}
		return ts.boolean(!t.value.Bool())
	case plan.Not:
		return t.args[0]
	case plan.Compare:
		return ts.compare(t.order, t.args[0], opposites[t.comparison], t.args[1])
	case plan.And:
		return ts.connect(plan.Or, mapped(t.args, ts.not))
	case plan.Or:
		return ts.connect(plan.And, mapped(t.args, ts.not))
	}
	return ts.intern(head{op: plan.Not, strict: true}, t)
}

func mapped[From, To any](items []From, convert func(From) To) []To {
	converted := make([]To, len(items))
	for i, item := range items {
		converted[i] = convert(item)
	}
	return converted
}
