package executor

import (
	"slices"

	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/sql/types"
)

// groupingSets reads its input once, with a table for each set.
func (c *compiler) groupingSets(n *plan.GroupingSets) operator {
	input := c.operator(n.Input, reads(n.Parts().Exprs...).With(n.Keys...))
	calls := c.aggregateCalls(n.Calls)
	orders := make([]types.Orders, len(n.Sets))
	for i, set := range n.Sets {
		orders[i] = c.ColumnOrders(set)
	}
	return func(f *frame, emit func() error) error {
		g := newGrouper(f, calls)
		defer g.close()
		for i, set := range n.Sets {
			if err := g.addSet(f, set, orders[i]); err != nil {
				return err
			}
		}
		groups := make([]*group, len(n.Sets))
		err := input(f, func() error { return g.addToSets(f, groups) })
		for i := 0; err == nil && i < len(n.Sets); i++ {
			layout(n.Keys).setNull(f)
			for _, mask := range n.Masks {
				f.slots[mask.Column] = missingKeys(mask.Keys, n.Sets[i])
			}
			err = g.yield(f, i, emit)
		}
		return err
	}
}

// addToSets takes the current row, using groups as room for its group in each set.
// It evaluates each call's arguments once, so that the sets agree on a volatile one.
func (g *grouper) addToSets(f *frame, groups []*group) (err error) {
	if g.full {
		return g.addWhenFull(f)
	}
	for i := range g.tables {
		groups[i] = g.find(f, &g.tables[i])
		if groups[i] == nil {
			groups[i], err = g.insert(f, &g.tables[i])
		}
		if err != nil {
			return err
		}
		if err := f.step(); err != nil {
			return err
		}
	}
	for c := range g.calls {
		call := &g.calls[c]
		args, err := call.input(f)
		for i := 0; err == nil && args != nil && i < len(groups); i++ {
			err = g.feed(f, call, &groups[i].states[c], args)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// missingKeys computes GROUPING: a bit for each key, which is set if the set lacks it.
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
