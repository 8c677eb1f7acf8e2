package executor

import (
	"cmp"

	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/sql/functions"
	"github.com/eddydb/eddy/sql/types"
)

// These are call and compare for integers, without slots and with fewer indirect calls.

func isInteger(t *types.Type) bool { return t == types.Int2 || t == types.Int4 || t == types.Int8 }

// operand is an argument that may need no call to be read.
type operand struct {
	op    plan.Op
	index int
	value types.Value
}

func operandOf(e *plan.Expr) *operand {
	e = e.Unlabelled()
	return &operand{op: e.Op, index: e.Index, value: e.Value}
}

func (o *operand) peek(f *frame) (_ types.Value, known bool) {
	if o.op == plan.Param {
		return f.Params[o.index], true
	}
	return o.value, o.op == plan.Const
}

// arithmetic leaves it to the function's Scalar to say why an operation fails.
func arithmetic(e *plan.Expr, left, right evaluator) evaluator {
	operation := e.Function.OnIntegers
	spareBits := uint(64-8*e.Type.Size) % 64
	first, second := operandOf(e.Args[0]), operandOf(e.Args[1])
	return func(f *frame) (_ types.Value, err error) {
		a, known := first.peek(f)
		if !known {
			a, err = left(f)
		}
		b, known := second.peek(f)
		if !known && err == nil {
			b, err = right(f)
		}
		if err != nil || a.IsNull() || b.IsNull() {
			return types.Null, err
		}
		if n, ok := operation(a.Int(), b.Int()); ok && n<<spareBits>>spareBits == n {
			return types.NewInt(n), nil
		}
		return e.Function.Scalar(f.Context, []types.Value{a, b})
	}
}

func compareWithInteger(comparison functions.Comparison, left evaluator, right int64) evaluator {
	return func(f *frame) (types.Value, error) {
		a, err := left(f)
		if err != nil || a.IsNull() {
			return types.Null, err
		}
		return types.NewBool(comparison.Holds(cmp.Compare(a.Int(), right))), nil
	}
}
