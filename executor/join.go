package executor

import (
	"errors"

	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/sql/types"
)

// joiner is a compiled Join.
type joiner struct {
	kind                      plan.JoinKind
	left, right               operator
	leftColumns, rightColumns layout
	on, leftKeys, rightKeys   evaluators
}

func (c *compiler) join(n *plan.Join, needed plan.Columns) operator {
	needed = needed.Union(reads(n.On...))
	j := &joiner{
		kind:         n.Kind,
		left:         c.operator(n.Left, needed.Union(reads(n.LeftKeys...)).Union(plan.UsageOfNode(n.Right).Free())),
		right:        c.operator(n.Right, needed.Union(reads(n.RightKeys...))),
		rightColumns: layoutOf(n.Right, needed),
		on:           c.exprs(n.On),
		leftKeys:     c.exprs(n.LeftKeys),
		rightKeys:    c.exprs(n.RightKeys),
	}
	if n.Kind == plan.FullJoin {
		j.leftColumns = layoutOf(n.Left, needed)
	}
	if n.Loop {
		return func(f *frame, emit func() error) error { return j.probe(f, j.right, emit, emit) }
	}
	return j.hash
}

// probe pairs each left row with those that candidates yields for it. It calls
// matched for each pair, and emit for a left row that an outer join pads.
func (j *joiner) probe(f *frame, candidates operator, matched, emit func() error) error {
	if j.tests() {
		return j.test(f, candidates, emit)
	}
	var found bool
	try := func() error {
		if ok, err := j.on.hold(f); !ok {
			return err
		}
		found = true
		return matched()
	}
	return j.left(f, func() error {
		found = false
		if err := candidates(f, try); err != nil || found || j.kind == plan.InnerJoin {
			return err
		}
		j.rightColumns.setNull(f)
		return emit()
	})
}

// tests reports whether the join only asks if a left row has a match.
func (j *joiner) tests() bool { return j.kind == plan.SemiJoin || j.kind == plan.AntiJoin }

func (j *joiner) test(f *frame, candidates operator, emit func() error) error {
	try := func() error {
		if ok, err := j.on.hold(f); !ok {
			return err
		}
		return errDecided
	}
	return j.left(f, func() error {
		err := candidates(f, try)
		if found := errors.Is(err, errDecided); err != nil && !found {
			return err
		} else if found == (j.kind == plan.AntiJoin) {
			return nil
		}
		return emit()
	})
}

func (j *joiner) hash(f *frame, emit func() error) error {
	table := &hashTable{joiner: j, memory: account{frame: f}}
	defer table.memory.release()
	err := j.probe(f, table.candidates, func() error {
		table.current.matched = true
		return emit()
	}, emit)
	if err != nil || j.kind != plan.FullJoin {
		return err
	}
	if err := table.build(f); err != nil {
		return err
	}
	j.leftColumns.setNull(f)
	for _, row := range table.rows {
		if !row.matched {
			if err := table.yield(f, row, emit); err != nil {
				return err
			}
		}
	}
	return nil
}

// hashTable holds a join's right side. It is built when it is first needed.
type hashTable struct {
	*joiner
	memory  account
	buckets map[string][]*heldRow
	rows    []*heldRow // in order, for a full join
	current *heldRow
	key     []byte
}

type heldRow struct {
	values  []types.Value
	matched bool
}

func (t *hashTable) build(f *frame) error {
	if t.buckets != nil {
		return nil
	}
	t.buckets = map[string][]*heldRow{}
	return t.right(f, func() error {
		keyed, err := t.rightKeys.key(f, &t.key)
		if err != nil || t.tests() && len(t.on) == 0 && (!keyed || t.buckets[string(t.key)] != nil) {
			return err
		}
		row := &heldRow{values: t.rightColumns.save(f, make([]types.Value, 0, len(t.rightColumns)))}
		if keyed {
			t.buckets[string(t.key)] = append(t.buckets[string(t.key)], row)
		}
		if t.kind == plan.FullJoin {
			t.rows = append(t.rows, row)
		}
		if err := t.memory.grow(len(t.key) + entryOverhead); err != nil {
			return err
		}
		return t.memory.hold(row.values)
	})
}

func (t *hashTable) candidates(f *frame, emit func() error) error {
	if err := t.build(f); err != nil {
		return err
	}
	if keyed, err := t.leftKeys.key(f, &t.key); !keyed {
		return err
	}
	for _, row := range t.buckets[string(t.key)] {
		if err := t.yield(f, row, emit); err != nil {
			return err
		}
	}
	return nil
}

func (t *hashTable) yield(f *frame, row *heldRow, emit func() error) error {
	if err := f.step(); err != nil {
		return err
	}
	t.current = row
	t.rightColumns.restore(f, row.values)
	return emit()
}
