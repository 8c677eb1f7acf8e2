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
	inlets []*inlet
}

// inlet is one way by which changes reach a source. No row passes two.
type inlet struct {
	slot    int
	changes *executor.Scanner
	// own is by the constants. probe, which may be nil, is by a join's keys too.
	own, probe *selector
}

func (c *compiler) source(n *dataflow.Source, needed plan.Columns) operator {
	s, arms := &source{search: c.search(n, needed, true)}, n.Arms
	if arms == nil {
		arms = []dataflow.Arm{{Conditions: n.Own, Route: n.Route}}
	}
	for _, arm := range arms {
		unjoined := scanFor(n, needed)
		unjoined.Filter = arm.Conditions
		unjoined.Access = plan.Access{}
		s.inlets = append(s.inlets, &inlet{slot: c.newSlot(), changes: c.kit.Scanner(unjoined, needed), own: c.selector(n.Scan, &arm.Route)})
	}
	if n.Probe != nil {
		s.inlets[0].probe = c.selector(n.Scan, n.Probe)
	}
	return s
}

func scanFor(n *dataflow.Source, needed plan.Columns) *plan.Scan {
	scan := *n.Scan
	if !needed.Has(scan.Key) {
		scan.Key = 0
	}
	return &scan
}

func (s *source) load(r *run, emit emitter) error {
	for i := 0; i < len(s.inlets) && r.View() == r.after; i++ {
		if err := s.inlets[i].watch(r); err != nil {
			return err
		}
	}
	return s.run(r, func() error { return emit(1) })
}

func (s *source) step(r *run, emit emitter) (err error) {
	for i := 0; err == nil && i < len(s.inlets); i++ {
		err = s.inlets[i].step(r, emit)
	}
	return err
}

// watch asks for the changes to the rows that are about to be searched for.
func (s *inlet) watch(r *run) (err error) {
	w := slotOf[watch](r, s.slot)
	if w.wanted == s.own.route && w.settled {
		return nil
	}
	if w.instance == nil { // only once, as the Router reads it
		w.instance = r.instance
	}
	if !w.asking {
		w.asking, r.asking = true, append(r.asking, w)
	}
	if len(w.asked) > 2*MaxWatchedKeys {
		slices.Sort(w.asked)
		w.asked = slices.Compact(w.asked)
		w.settled = len(w.asked) > MaxWatchedKeys
	}
	if s.probe != nil && !w.settled && len(w.hashes) <= MaxWatchedKeys {
		w.wanted = s.probe.route
		w.asked, err = s.probe.hashes(r, w.asked)
		return err
	}
	w.wanted = s.own.route
	w.settled = true
	w.asked, err = s.own.hashes(r, nil)
	if err == nil && s.own.ranged {
		w.low, w.high, err = s.own.bounds(r)
	}
	return err
}

func (s *inlet) step(r *run, emit emitter) error {
	w, _ := r.instance.slots[s.slot].(*watch)
	if w == nil {
		return nil
	}
	pending := w.pending
	w.pending = nil
	for _, b := range pending {
		for _, row := range b.rows {
			if ok, err := s.changes.Load(r.Frame, row.key, row.stored); err != nil {
				return err
			} else if !ok {
				continue
			}
			if err := emit(row.weight); err != nil {
				return err
			}
		}
	}
	return nil
}
