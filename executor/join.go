package executor

import (
	"errors"

	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/sql/memory"
	"github.com/eddydb/eddy/sql/types"
)

// errDeferred is what a source of candidates returns for a left row that it has put aside, to be joined later.
var errDeferred = errors.New("the row is joined later")

// joiner is a compiled Join.
type joiner struct {
	node *plan.Join
	kind plan.JoinKind
	// needed is the columns that the conditions and the operators above read.
	needed                    plan.Columns
	left, right               operator
	leftColumns, rightColumns layout // leftColumns is set only for a full join
	on                        evaluators
	leftKeys, rightKeys       hashKeys
}

func (c *compiler) join(n *plan.Join, needed plan.Columns) operator {
	needed = needed.Union(reads(n.On...))
	j := &joiner{
		node:         n,
		kind:         n.Kind,
		needed:       needed,
		left:         c.operator(n.Left, needed.Union(reads(n.LeftKeys...)).Union(plan.UsageOfNode(n.Right).Free())),
		right:        c.operator(n.Right, needed.Union(reads(n.RightKeys...))),
		rightColumns: layoutOf(n.Right, needed),
		on:           c.exprs(n.On),
		leftKeys:     c.hashKeys(n.LeftKeys),
		rightKeys:    c.hashKeys(n.RightKeys),
	}
	if n.Kind == plan.FullJoin {
		j.leftColumns = layoutOf(n.Left, needed)
	}
	if n.Loop {
		return func(f *frame, emit func() error) error { return j.probe(f, j.left, j.right, emit, emit) }
	}
	return j.hash
}

// probe pairs each left row with those that candidates yields for it. It calls matched for each pair,
// and emit for a left row that an outer join pads, or that a semi-join or an anti-join keeps.
func (j *joiner) probe(f *frame, left, candidates operator, matched, emit func() error) error {
	if j.isSemiOrAnti() {
		return j.probeForAny(f, left, candidates, emit)
	}
	var found bool
	try := func() error {
		if ok, err := j.on.hold(f); !ok {
			return err
		}
		found = true
		return matched()
	}
	return left(f, func() error {
		found = false
		if err := candidates(f, try); err != nil {
			return unlessDeferred(err)
		}
		if found || j.kind == plan.InnerJoin {
			return nil
		}
		j.rightColumns.setNull(f)
		return emit()
	})
}

func (j *joiner) isSemiOrAnti() bool { return j.kind == plan.SemiJoin || j.kind == plan.AntiJoin }

// probeForAny stops at each left row's first match.
func (j *joiner) probeForAny(f *frame, left, candidates operator, emit func() error) error {
	try := func() error {
		if ok, err := j.on.hold(f); !ok {
			return err
		}
		return errDecided
	}
	return left(f, func() error {
		err := candidates(f, try)
		found := errors.Is(err, errDecided)
		if err != nil && !found {
			return unlessDeferred(err)
		}
		if found == (j.kind == plan.AntiJoin) {
			return nil
		}
		return emit()
	})
}

func unlessDeferred(err error) error {
	if errors.Is(err, errDeferred) {
		return nil
	}
	return err
}

func (j *joiner) hash(f *frame, emit func() error) error {
	table := &hashTable{joiner: j, memory: f.Memory.Account()}
	defer table.close()
	matched := emit
	if j.kind == plan.FullJoin {
		matched = func() error {
			table.current.matched = true
			return emit()
		}
	}
	if err := j.probe(f, j.left, table.candidates, matched, emit); err != nil {
		return err
	}
	if j.kind == plan.FullJoin { // it needs the right side even if the left is empty
		if err := table.build(f); err != nil {
			return err
		}
	}
	if table.spilled != nil {
		return table.spilled.finish(f, emit)
	}
	return table.yieldUnmatched(f, emit)
}

// hashTable holds a join's right side. It is built when it is first needed.
type hashTable struct {
	*joiner
	memory  memory.Account
	built   bool
	buckets map[string][]*heldRow
	rows    []*heldRow // in order, for a full join
	current *heldRow
	key     []byte
	// spilled takes the table's place if that does not fit.
	spilled *mergeJoin
}

type heldRow struct {
	values []types.Value
	// position is the row's place in rows.
	position uint32
	// keyed is set unless the row's key has a NULL, and so matches nothing.
	keyed   bool
	matched bool
}

func (t *hashTable) close() {
	t.memory.Release()
	if t.spilled != nil {
		t.spilled.close()
	}
}

func (t *hashTable) build(f *frame) error {
	if t.built {
		return nil
	}
	t.built = true
	t.buckets = map[string][]*heldRow{}
	return t.right(f, func() error { return t.add(f) })
}

func (t *hashTable) add(f *frame) error {
	keyed, err := t.rightKeys.key(f, &t.key)
	if err != nil || !keyed && t.kind != plan.FullJoin {
		return err
	}
	if t.spilled != nil {
		return t.spilled.addRight(f, t.key, keyed)
	}
	if t.isSemiOrAnti() && len(t.on) == 0 && t.buckets[string(t.key)] != nil {
		return nil
	}
	values := t.rightColumns.save(f, make([]types.Value, 0, len(t.rightColumns)))
	row := &heldRow{values: values, position: uint32(len(t.rows)), keyed: keyed}
	if keyed {
		t.buckets[string(t.key)] = append(t.buckets[string(t.key)], row)
	}
	if t.kind == plan.FullJoin {
		t.rows = append(t.rows, row)
	}
	if t.memory.TryGrow(keySize(t.key) + rowSize(values)) {
		return nil
	}
	return t.spill(f)
}

// spill hands the rows over to a merge join.
func (t *hashTable) spill(f *frame) error {
	t.spilled = newMergeJoin(f, t.joiner, int64(len(t.rows)))
	for key, bucket := range t.buckets {
		for _, row := range bucket {
			if err := t.spilled.addHeld(f, []byte(key), row); err != nil {
				return err
			}
		}
	}
	for _, row := range t.rows {
		if row.keyed {
			continue
		}
		if err := t.spilled.addHeld(f, nil, row); err != nil {
			return err
		}
	}
	t.buckets = nil
	t.rows = nil
	t.memory.Release()
	return nil
}

func (t *hashTable) candidates(f *frame, emit func() error) error {
	if err := t.build(f); err != nil {
		return err
	}
	keyed, err := t.leftKeys.key(f, &t.key)
	if err != nil {
		return err
	}
	if t.spilled != nil {
		return t.spilled.addLeft(f, t.key, keyed, emit)
	}
	if !keyed {
		return nil
	}
	for _, row := range t.buckets[string(t.key)] {
		t.current = row
		if err := f.yield(t.rightColumns, row.values, emit); err != nil {
			return err
		}
	}
	return nil
}

// yieldUnmatched pads the right rows of a full join that have found no partner.
func (t *hashTable) yieldUnmatched(f *frame, emit func() error) error {
	t.leftColumns.setNull(f)
	for _, row := range t.rows {
		if row.matched {
			continue
		}
		if err := f.yield(t.rightColumns, row.values, emit); err != nil {
			return err
		}
	}
	return nil
}
