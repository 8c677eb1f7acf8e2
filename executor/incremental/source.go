package incremental

import (
	"slices"

	"github.com/eddydb/eddy/executor"
	"github.com/eddydb/eddy/planner/dataflow"
	"github.com/eddydb/eddy/planner/plan"
)

// MaxWatchedKeys bounds the keys that a join watches in one table. Past it, the join
// is given every change that the query's constants admit.
const MaxWatchedKeys = 4096

// source is a table's rows and their changes.
type source struct {
	*search
	changeInputs []*changeInput
}

// changeInput is one way by which changes reach a source. There is one for each arm of an OR, and no row comes through two.
type changeInput struct {
	slot    int
	changes *executor.Scanner
	// own selects changes by the query's constants. probe, which may be nil, also by a join's keys.
	own, probe *selector
}

func (c *compiler) source(n *dataflow.Source, needed plan.Columns) operator {
	s := &source{search: c.search(n, needed, true)}
	arms := n.Arms
	if arms == nil {
		arms = []dataflow.Arm{{Conditions: n.Own, Route: n.Route}}
	}
	for _, arm := range arms {
		unjoined := scanFor(n, needed)
		unjoined.Filter = arm.Conditions
		unjoined.Access = plan.Access{}
		s.changeInputs = append(s.changeInputs, &changeInput{
			slot:    c.newSlot(),
			changes: c.kit.Scanner(unjoined, needed),
			own:     c.selector(n.Scan, &arm.Route),
		})
	}
	if n.Probe != nil {
		s.changeInputs[0].probe = c.selector(n.Scan, n.Probe)
	}
	return s
}

func scanFor(n *dataflow.Source, needed plan.Columns) *plan.Scan {
	scan := *n.Scan
	if !needed.Has(scan.Key) && !plan.UsageOf(scan.Filter...).Free().Has(scan.Key) {
		scan.Key = 0
	}
	return &scan
}

func (s *source) load(r *run, emit emitter) error {
	for i := 0; i < len(s.changeInputs) && r.View() == r.after; i++ {
		if err := s.changeInputs[i].watch(r); err != nil {
			return err
		}
	}
	return s.run(r, func() error { return emit(1) })
}

func (s *source) step(r *run, emit emitter) (err error) {
	for i := 0; err == nil && i < len(s.changeInputs); i++ {
		err = s.changeInputs[i].step(r, emit)
	}
	return err
}

// watch asks for the changes to the rows that are about to be searched for.
func (s *changeInput) watch(r *run) (err error) {
	w := slotOf[watch](r, s.slot)
	if w.wanted == s.own.route && w.byConstants {
		return nil
	}
	if w.instance == nil { // only once, as the Router reads it
		w.instance = r.instance
	}
	if !w.requesting {
		w.requesting = true
		r.requesting = append(r.requesting, w)
	}
	if len(w.requested) > 2*MaxWatchedKeys {
		slices.Sort(w.requested)
		w.requested = slices.Compact(w.requested)
		w.byConstants = len(w.requested) > MaxWatchedKeys
	}
	if s.probe != nil && !w.byConstants && len(w.hashes) <= MaxWatchedKeys {
		w.wanted = s.probe.route
		w.requested, err = s.probe.hashes(r, w.requested)
		return err
	}
	w.wanted = s.own.route
	w.byConstants = true
	w.requested, err = s.own.hashes(r, nil)
	if err == nil && s.own.ranged {
		w.low, w.high, err = s.own.bounds(r)
	}
	return err
}

func (s *changeInput) step(r *run, emit emitter) error {
	w, _ := r.instance.slots[s.slot].(*watch)
	if w == nil {
		return nil
	}
	pending := w.pending
	w.pending = nil
	for _, b := range pending {
		for _, row := range b.rows {
			ok, err := s.changes.Load(r.Frame, row.key, row.stored)
			if err != nil {
				return err
			}
			if !ok {
				continue
			}
			if err := emit(row.weight); err != nil {
				return err
			}
		}
	}
	return nil
}
