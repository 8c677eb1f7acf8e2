package executor

import (
	"slices"

	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/sql/types"
)

// groupingSets reads its input once, with a grouper for each set.
func (c *compiler) groupingSets(n *plan.GroupingSets) operator {
	input, calls := c.operator(n.Input, reads(n.Parts().Exprs...).With(n.Keys...)), c.aggregateCalls(n.Calls)
	return func(f *frame, emit func() error) (err error) {
		memory := account{frame: f}
		defer memory.release()
		groupers, groups := make([]*grouper, len(n.Sets)), make([]*group, len(n.Sets))
		for i, set := range n.Sets {
			groupers[i], err = newGrouper(set, calls, &memory)
			if err != nil {
				return err
			}
		}
		err = input(f, func() error { return addToSets(f, groupers, groups) })
		for i := 0; err == nil && i < len(groupers); i++ {
			layout(n.Keys).setNull(f)
			for _, mask := range n.Masks {
				f.slots[mask.Column] = missingKeys(mask.Keys, n.Sets[i])
			}
			err = groupers[i].yield(f, emit)
		}
		return err
	}
}

// addToSets evaluates each call's arguments once, so that the sets agree on a volatile one.
func addToSets(f *frame, groupers []*grouper, groups []*group) (err error) {
	for i, g := range groupers {
		groups[i], err = g.current(f)
		if err != nil {
			return err
		}
		if err := f.step(); err != nil {
			return err
		}
	}
	for c := range groupers[0].calls {
		call := &groupers[0].calls[c]
		args, err := call.input(f)
		for i := 0; err == nil && args != nil && i < len(groupers); i++ {
			err = groupers[i].feed(f, call, &groups[i].states[c], args)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func missingKeys(keys, set []plan.Column) types.Value {
	var bits int64
	for _, key := range keys {
		bits <<= 1
		if !slices.Contains(set, key) {
			bits |= 1
		}
	}
	return types.NewInt(bits)
}
