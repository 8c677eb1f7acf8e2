package executor

import (
	"errors"

	"github.com/eddydb/eddy/executor/spill"
	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/sql/functions"
	"github.com/eddydb/eddy/sql/types"
)

// errDecided stops a subquery whose answer is known. It never passes another
// subquery on its way up, as none of them emits.
var errDecided = errors.New("subquery decided")

// candidates yields the right-hand values of IN or ANY.
type candidates func(f *frame, emit func(types.Value) error) error

func (c *compiler) subquery(e *plan.Expr, args evaluators) evaluator {
	if e.Op == plan.InRows {
		return c.inRows(e, args)
	}
	rows := c.operator(e.Query, plan.Columns{}.With(e.Column))
	values := func(f *frame, emit func(types.Value) error) error {
		return rows(f, func() error { return emit(f.slots[e.Column]) })
	}
	correlated := !plan.UsageOfNode(e.Query).Free().Empty()
	var evaluate evaluator
	switch {
	case e.Op == plan.Any && correlated:
		return anyByScan(e.Args[0].OrderFor(e.Comparison), e.Comparison, args[0], values)
	case e.Op == plan.Any:
		return c.anyBySet(e.Args[0].OrderFor(e.Comparison), e.Comparison, args[0], values)
	case e.Op == plan.Exists:
		evaluate = exists(rows)
	default:
		evaluate = weighed(onlyValue(values))
	}
	if subplan, ok := e.Query.(*plan.Subplan); ok && subplan.Cached && correlated {
		return c.cached(evaluate, plan.UsageOfNode(subplan).Free())
	}
	if correlated {
		return evaluate
	}
	return c.once(evaluate)
}

func exists(rows operator) evaluator {
	return func(f *frame) (types.Value, error) {
		err := rows(f, func() error { return errDecided })
		if errors.Is(err, errDecided) {
			return types.NewBool(true), nil
		}
		return types.NewBool(false), err
	}
}

func onlyValue(values candidates) evaluator {
	return func(f *frame) (result types.Value, err error) {
		found := false
		err = values(f, func(v types.Value) error {
			if found {
				return functions.SeveralRows()
			}
			result = v
			found = true
			return nil
		})
		return result, err
	}
}

// minHashedList is the length from which hashing an IN list beats walking it.
const minHashedList = 8

func (c *compiler) in(e *plan.Expr, subject evaluator, list evaluators) evaluator {
	exprs := plan.KeyValues(e.Args[1:])
	if (len(list) >= minHashedList || exprs.HasArray()) && plan.UsageOf(exprs...).Constant() {
		return c.anyBySet(e.Args[0].Equality(), functions.Equal, subject, listed(exprs, list))
	}
	return anyByScan(e.Args[0].Equality(), functions.Equal, subject, listed(exprs, list))
}

// listed yields the values of an IN list. A NULL array counts as one NULL.
func listed(exprs plan.KeyValues, list evaluators) candidates {
	return func(f *frame, emit func(types.Value) error) error {
		for i, entry := range list {
			v, err := entry(f)
			items := []types.Value{v}
			if exprs[i].Op == plan.Items && err == nil && !v.IsNull() {
				items = v.List().Items
			}
			for n := 0; err == nil && n < len(items); n++ {
				err = emit(items[n])
			}
			if err != nil {
				return err
			}
		}
		return nil
	}
}

func anyByScan(order types.Order, comparison functions.Comparison, subject evaluator, values candidates) evaluator {
	return func(f *frame) (types.Value, error) {
		left, err := subject(f)
		if err != nil {
			return types.Null, err
		}
		result := types.NewBool(false)
		err = values(f, func(right types.Value) error {
			if left.IsNull() || right.IsNull() {
				result = types.Null
			} else if comparison.Holds(order.Compare(left, right)) {
				return errDecided
			}
			return nil
		})
		if errors.Is(err, errDecided) {
			return types.NewBool(true), nil
		}
		return result, err
	}
}

// valueSet answers ANY over fixed values: equality by hashing, and every other
// comparison from the two extremes.
type valueSet struct {
	order           types.Order
	members         spill.Map
	least, greatest types.Value
	hasNull         bool
	key             []byte
}

func (c *compiler) anyBySet(order types.Order, comparison functions.Comparison, subject evaluator, values candidates) evaluator {
	index := c.newMemo()
	return func(f *frame) (types.Value, error) {
		left, err := subject(f)
		if err != nil {
			return types.Null, err
		}
		set, filled := f.memos[index].state.(*valueSet)
		if !filled {
			set = &valueSet{order: order, members: spill.NewMap(f.space())}
			f.memos[index].state = set
			if err := set.fill(f, values, comparison == functions.Equal); err != nil {
				return types.Null, err
			}
		}
		return set.any(left, comparison)
	}
}

func (s *valueSet) fill(f *frame, values candidates, hashed bool) error {
	return values(f, func(v types.Value) error {
		if v.IsNull() {
			s.hasNull = true
			return nil
		}
		if s.order.Compare(v, s.least) < 0 {
			s.least = v
		}
		if s.greatest.IsNull() || s.order.Compare(v, s.greatest) > 0 {
			s.greatest = v
		}
		if !hashed {
			return nil
		}
		_, err := s.members.Insert(s.keyOf(v))
		return err
	})
}

func (s *valueSet) keyOf(v types.Value) []byte {
	s.key = s.order.AppendKey(s.key[:0], v)
	return s.key
}

func (s *valueSet) any(left types.Value, comparison functions.Comparison) (types.Value, error) {
	switch {
	case s.least.IsNull(): // there is no value but NULL
	case left.IsNull():
		return types.Null, nil
	case comparison.Holds(s.order.Compare(left, s.least)), comparison.Holds(s.order.Compare(left, s.greatest)):
		return types.NewBool(true), nil
	case comparison == functions.Equal:
		if found, err := s.members.Has(s.keyOf(left)); found || err != nil {
			return types.NewBool(found), err
		}
	}
	if s.hasNull {
		return types.Null, nil
	}
	return types.NewBool(false), nil
}

func (s *valueSet) close() { s.members.Close() }
