package executor

import (
	"cmp"
	"slices"

	"github.com/eddydb/eddy/executor/table"
	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/types"
)

// mergeWhen is a compiled MergeWhen.
type mergeWhen struct {
	plan.MergeWhen
	condition, set evaluators
	oldRow         *policyChecks
	// write is the position of its kind among the merger's writes.
	write int
}

type merger struct {
	*locker
	whens []mergeWhen
	// writes has the kinds that the statement may do, in the order in which their statement triggers fire.
	writes []table.Write
	// newRows has the checks of each.
	newRows []*policyChecks
	input   operator
	// chosen is a slot for the position of the WHEN that applies. columns has it, and all that the action needs of a row.
	chosen  plan.Column
	columns layout
}

func (c *compiler) merge(s *plan.Merge) body {
	target := s.Rows.Target
	m := &merger{locker: c.locker(s.Rows), chosen: plan.Column(c.slots)}
	c.slots++
	needed := reads(s.Rows.Recheck...).With(rowSlots(target)...)
	for _, when := range s.Whens {
		m.whens = append(m.whens, mergeWhen{
			MergeWhen: when, condition: c.exprs(when.Condition), set: c.sparse(when.Set), oldRow: c.policyChecks(when.OldRow),
		})
		needed = needed.Union(reads(when.Condition...)).Union(sparseReads(when.Set))
	}
	for _, event := range []schema.Events{schema.OnInsert, schema.OnUpdate, schema.OnDelete} {
		m.addWrite(c, event)
	}
	m.input = c.operator(s.Rows.Input, needed)
	m.columns = append(layoutOf(s.Rows.Input, needed), m.chosen)
	return c.returning(plan.Returning{}, m.run)
}

// addWrite adds one write for all the WHEN clauses of a kind, if there are any.
func (m *merger) addWrite(c *compiler, event schema.Events) {
	all := table.Write{Relation: m.Target.Table, Event: event, ReachesChildren: m.Target.Expands()}
	isUsed := false
	var newRow *plan.PolicyChecks
	for i, when := range m.whens {
		write := changeOf(m.Target.Table, when.Set)
		if !when.Matched {
			write.Event = schema.OnInsert
		}
		if write.Event == event && !when.Skip {
			isUsed = true
			newRow = when.NewRow
			m.whens[i].write = len(m.writes)
			all.Columns = append(all.Columns, write.Columns...)
		}
	}
	if isUsed {
		m.writes = append(m.writes, all)
		m.newRows = append(m.newRows, c.policyChecks(newRow))
	}
}

func (m *merger) run(f *frame, wrote func([]types.Value) error) (err error) {
	operations := make([]table.Operation, len(m.writes))
	for i, write := range m.writes {
		operations[i], err = f.begin(m.newRows[i].over(f, write))
		if err != nil {
			return err
		}
	}
	act := func() error {
		when := &m.whens[f.slots[m.chosen].Int()]
		if changed, err := m.act(f, when, operations[when.write]); !changed {
			return err
		}
		return wrote(nil)
	}
	if slices.ContainsFunc(operations, table.Operation.HasBeforeRow) {
		err = lockingFirst(f, m.decideEach, m.columns, act)
	} else {
		err = m.decideEach(f, act)
	}
	for i := len(operations) - 1; err == nil && i >= 0; i-- {
		err = operations[i].End()
	}
	return err
}

// choose sets chosen to the first WHEN that applies, and reports false if nothing is to be done.
func (m *merger) choose(f *frame, matched bool) (bool, error) {
	for i := range m.whens {
		when := &m.whens[i]
		if when.Matched != matched {
			continue
		}
		applies, err := when.condition.hold(f)
		if err != nil || applies && when.Skip {
			return false, err
		}
		if applies {
			f.slots[m.chosen] = types.NewInt(int64(i))
			return true, nil
		}
	}
	return false, nil
}

// decideEach yields the joined rows on which a WHEN acts, locked if they match. One that stops matching while it is waited
// for is not matched.
func (m *merger) decideEach(f *frame, emit func() error) error {
	return m.input(f, func() error {
		matched := !f.slots[m.Target.Key].IsNull()
		acts, err := m.choose(f, matched)
		if acts && matched {
			if err := f.refuseRewrite([]byte(f.slots[m.Target.Key].Str()), errMergedTwice); err != nil {
				return err
			}
			matched, err = m.lock(f)
			if err == nil {
				acts, err = m.choose(f, matched)
			}
		}
		if !acts || err != nil {
			return err
		}
		return emit()
	})
}

func (m *merger) act(f *frame, when *mergeWhen, op table.Operation) (changed bool, _ error) {
	if !when.Matched {
		row, err := when.set.over(f, make([]types.Value, len(m.Target.Columns)))
		if err == nil {
			row, err = f.insert(op, row)
		}
		return row != nil && err == nil, err
	}
	old := rowOf(f, m.Target)
	if err := when.oldRow.check(f, old.Values); err != nil {
		return false, err
	}
	if m.guards {
		if fresh, err := f.isUntouched(old.Key, when.set == nil); !fresh {
			return false, cmp.Or(err, errMergedTwice())
		}
	}
	row, err := f.update(op, old, when.set, true)
	return row != nil && err == nil, err
}

func errMergedTwice() error {
	return errTwice("MERGE").WithHint("Ensure that not more than one source row matches any one target row.")
}
