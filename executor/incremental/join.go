package incremental

import (
	"errors"
	"slices"

	"github.com/eddydb/eddy/executor"
	"github.com/eddydb/eddy/planner/dataflow"
	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/sql/types"
)

// join pairs a removed left row with the right rows as they were, an added one with
// them as they are, and a changed right row with the left rows that stayed. So no
// expression ever sees a pair that did not exist.
type join struct {
	kind                      plan.JoinKind
	left                      operator
	leftColumns, rightColumns executor.Layout
	on, matching              executor.Evaluators
	// mark is as in dataflow.Join. aloneColumns is the left columns and the mark.
	mark         plan.Column
	aloneColumns executor.Layout
	// lefts is nil if no right row ever changes.
	lefts  side
	rights rightSide
}

// side is where a join finds the rows of one input.
type side interface {
	// find yields at least those that match the other input's current row.
	find(r *run, emit emitter) error
	// update takes in a change of the current row.
	update(r *run, weight int) error
}

// rightSide also runs its input.
type rightSide interface {
	side
	prepare(r *run) error
	// changes returns rows of the given columns.
	changes(r *run) (*bag, executor.Layout, error)
}

func (c *compiler) join(n *dataflow.Join, needed plan.Columns) operator {
	needed = needed.Union(reads(n.Matching...))
	fromLeft := needed.Union(plan.UsageOfNode(n.Right).Free())
	j := &join{
		kind: n.Kind, left: c.operator(n.Left, fromLeft), on: c.kit.Exprs(n.On...), matching: c.kit.Exprs(n.Matching...),
		leftColumns: executor.LayoutOf(n.Left, fromLeft), rightColumns: executor.LayoutOf(n.Right, needed),
	}
	j.mark = n.Mark
	j.aloneColumns = j.leftColumns
	if j.mark != 0 {
		j.aloneColumns = append(slices.Clip(j.leftColumns), j.mark)
	}
	leftKey := hashKey(c.kit.HashKeys(n.LeftKeys...))
	rightKey := hashKey(c.kit.HashKeys(n.RightKeys...))
	switch n.Method {
	case dataflow.Probed:
		j.rights = &probedRight{c.operator(n.Right, needed), j.rightColumns}
	case dataflow.Held:
		j.rights = &heldRight{held{c.newSlot(), j.rightColumns, rightKey, leftKey}, c.operator(n.Right, needed)}
	case dataflow.Correlated:
		j.rights = c.correlatedRight(n, needed)
		leftKey = exactKey(n.Binding)
		rightKey = leftKey
	}
	if n.Reverse != nil {
		j.lefts = searched{c.kit.Operator(n.Reverse, fromLeft)}
	} else if n.HoldsLeft() {
		j.lefts = &held{c.newSlot(), j.leftColumns, leftKey, rightKey}
	}
	return j
}

func (j *join) load(r *run, emit emitter) error {
	if err := j.rights.prepare(r); err != nil {
		return err
	}
	return j.left.load(r, func(weight int) error { return j.take(r, weight, emit) })
}

// pairs reports whether the join returns matched pairs. A semi or anti join only tests for a match.
func (j *join) pairs() bool { return j.kind == plan.InnerJoin || j.kind == plan.LeftJoin }

// take emits what follows from a change of the current left row.
func (j *join) take(r *run, weight int, emit emitter) error {
	if j.lefts != nil {
		if err := j.lefts.update(r, weight); err != nil {
			return err
		}
	}
	var matched bool
	var err error
	if j.pairs() {
		err = j.matches(r, func(copies int) error {
			matched = true
			return emit(weight * copies)
		})
	} else {
		matched, err = j.hasMatch(r)
	}
	if err != nil || !j.standsAlone(matched) {
		return err
	}
	return j.emitAlone(r, weight, emit)
}

func (j *join) matches(r *run, emit emitter) error {
	return j.rights.find(r, func(copies int) error {
		if ok, err := j.on.Hold(r.Frame); !ok {
			return err
		}
		return emit(copies)
	})
}

var errMatched = errors.New("found a match")

func (j *join) hasMatch(r *run) (bool, error) {
	err := j.matches(r, func(int) error { return errMatched })
	matched := errors.Is(err, errMatched)
	if j.mark != 0 {
		r.slots[j.mark] = types.NewBool(matched)
	}
	if matched {
		return true, nil
	}
	return false, err
}

// standsAlone reports whether a left row is returned without a right one.
func (j *join) standsAlone(matched bool) bool {
	return j.mark != 0 || j.kind != plan.InnerJoin && matched == (j.kind == plan.SemiJoin)
}

func (j *join) emitAlone(r *run, weight int, emit emitter) error {
	j.rightColumns.SetNull(r.Frame)
	return emit(weight)
}

func (j *join) step(r *run, emit emitter) error {
	lefts, err := r.gatherRows(j.left.step, j.leftColumns)
	if err != nil {
		return err
	}
	rights, columns, err := j.rights.changes(r)
	if err != nil || lefts.Len()+rights.Len() == 0 {
		return err
	}
	takeAll := func(sign int) error {
		return r.replay(lefts, j.leftColumns, func(weight int) error {
			if weight*sign < 0 {
				return nil
			}
			return j.take(r, weight, emit)
		})
	}
	r.Read(r.before)
	if err := takeAll(-1); err != nil {
		return err
	}
	if err := j.takeRights(r, rights, columns, lefts, emit); err != nil {
		return err
	}
	if err := takeAll(+1); err != nil {
		return err
	}
	if b, ok := j.rights.(*correlatedRight); ok {
		return r.replay(lefts, j.leftColumns, func(weight int) error { return b.prune(r, weight, j.lefts) })
	}
	return nil
}

// takeRights starts on the snapshot before the changes, and ends on the one after.
func (j *join) takeRights(r *run, rights *bag, columns executor.Layout, lefts *bag, emit emitter) error {
	if rights.Len() == 0 {
		r.Read(r.after)
		return nil
	}
	var touched bag // the left rows that may gain their first match or lose their last
	var alone bag   // the changes to the left rows that are returned without a right one
	err := r.replay(rights, columns, func(weight int) error {
		return j.stayed(r, lefts, func(row string, copies int) error {
			if j.kind != plan.InnerJoin {
				if _, found := touched.Set(row, copies); !found {
					r.transient += len(row) + RowOverhead
				}
			}
			if !j.pairs() {
				return r.check()
			}
			return emit(weight * copies)
		})
	})
	countAlone := func(sign int) error {
		return r.replay(&touched, j.leftColumns, func(copies int) error {
			matched, err := j.hasMatch(r)
			if j.standsAlone(matched) {
				alone.add(r.encode(j.aloneColumns), sign*copies)
			}
			return err
		})
	}
	if err != nil {
		return err
	}
	if err := countAlone(-1); err != nil {
		return err
	}
	r.Read(r.after)
	if err := r.replay(rights, columns, func(weight int) error { return j.rights.update(r, weight) }); err != nil {
		return err
	}
	if err := countAlone(+1); err != nil {
		return err
	}
	return r.replay(&alone, j.aloneColumns, func(weight int) error { return j.emitAlone(r, weight, emit) })
}

// stayed emits the left rows that match the current right row, except those that changed removes.
func (j *join) stayed(r *run, changed *bag, emit func(row string, copies int) error) error {
	found, err := r.gatherRows(j.lefts.find, j.leftColumns)
	if err != nil {
		return err
	}
	defer r.release(found)
	_, stale := j.lefts.(searched) // a search reads the earlier snapshot, which still has the removed rows
	for row, copies := range found.all() {
		if weight, _ := changed.Get(row); stale && weight < 0 {
			copies += weight
		}
		if copies <= 0 {
			continue
		}
		r.decode(j.leftColumns, row)
		ok, err := j.matching.Hold(r.Frame)
		if err != nil {
			return err
		}
		if !ok {
			continue
		}
		if err := emit(row, copies); err != nil {
			return err
		}
	}
	return nil
}
