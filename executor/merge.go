package executor

import (
	"slices"

	"github.com/eddydb/eddy/executor/table"
	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/sql/types"
)

// mergeWhen is a compiled MergeWhen.
type mergeWhen struct {
	plan.MergeWhen
	condition, set evaluators
}

func (c *compiler) merge(s *plan.Merge) body {
	target := s.Rows.Target
	needed := reads(s.Rows.Recheck...).With(target.Columns...).With(target.Key, target.Stored)
	whens := make([]mergeWhen, len(s.Whens))
	for i, when := range s.Whens {
		whens[i] = mergeWhen{when, c.exprs(when.Condition), c.sparse(when.Set)}
		needed = needed.Union(reads(when.Condition...)).Union(sparseReads(when.Set))
	}
	m := &merger{locker: c.locker(s.Rows), whens: whens}
	input := c.operator(s.Rows.Input, needed)
	return c.returning(plan.Returning{}, func(f *frame, wrote func([]types.Value) error) error {
		w := f.writer(target.Table)
		return input(f, func() error {
			if changed, err := m.apply(f, w); !changed {
				return err
			}
			return wrote(nil)
		})
	})
}

type merger struct {
	*locker
	whens []mergeWhen
}

// choose returns the first WHEN that applies, or nil if nothing is to be done.
func (m *merger) choose(f *frame, matched bool) (*mergeWhen, error) {
	for i := range m.whens {
		when := &m.whens[i]
		if when.Matched != matched {
			continue
		}
		applies, err := when.condition.hold(f)
		if err != nil || applies && when.Skip {
			return nil, err
		}
		if applies {
			return when, nil
		}
	}
	return nil, nil
}

// apply acts on one joined row. One that stops matching while it is waited for is not matched.
func (m *merger) apply(f *frame, w *table.Writer) (changed bool, err error) {
	matched := !f.slots[m.Target.Key].IsNull()
	when, err := m.choose(f, matched)
	if when != nil && matched {
		if err := f.refuseRewrite([]byte(f.slots[m.Target.Key].Str()), errMergedTwice); err != nil {
			return false, err
		}
		matched, err = m.lock(f)
		if err == nil {
			when, err = m.choose(f, matched)
		}
	}
	switch {
	case when == nil || err != nil:
		return false, err
	case matched:
		_, err = f.update(w, rowOf(f, m.Target), when.set, true)
		return err == nil, err
	}
	row, err := when.set.over(f, slices.Repeat([]types.Value{types.Null}, len(m.Target.Columns)))
	if err == nil {
		_, err = w.Insert(f.Context.Cancel, row)
	}
	return err == nil, err
}

func errMergedTwice() error {
	return errTwice("MERGE").WithHint("Ensure that not more than one source row matches any one target row.")
}
