package incremental

import (
	"errors"
	"math"

	"github.com/eddydb/eddy/executor"
	"github.com/eddydb/eddy/sql/types"
	"github.com/eddydb/eddy/storage"
)

const (
	// minReload is the number of changed rows up to which a step is always preferred to loading again.
	minReload = 256
	// minLateKeys is the number of keys that a State may always add to its watches before it is loaded again.
	minLateKeys = 16
	// instanceSize and slotSize estimate the memory of an instance that holds no rows.
	instanceSize, slotSize = 160, 176
)

// ErrReload says that the State cannot take the next step, or that loading a new State would be cheaper.
var ErrReload = errors.New("the query is to be loaded again")

var errClock = errors.New("the query reads the clock")

// State is what a Program holds for one set of constants.
type State struct {
	program *Program
	root    instance
	bytes   int
	// work is the number of rows that its load read.
	work int
	// lateKeys counts the keys that it has started to watch since. Keys are never dropped singly, so too many cause a reload.
	lateKeys int

	// The Router's mutex guards these.
	inbox []delivery // by seq
	wake  func()
	// lost is set if it has missed changes that the Router no longer had.
	lost bool
}

// instance is the state of the operators of a whole query, or of one branch of a join.
type instance struct {
	state *State
	slots []any
	bytes int

	// The rest is for a branch.
	siblings *branches
	binding  string
	rows     bag
	dirty    bool
}

// slotOf returns an operator's state in the current instance.
func slotOf[T any](r *run, slot int) *T {
	if r.instance.slots[slot] == nil {
		r.instance.slots[slot] = new(T)
	}
	return r.instance.slots[slot].(*T)
}

// each visits the instance and all branches in it.
func (in *instance) each(visit func(*instance)) {
	visit(in)
	for _, slot := range in.slots {
		if nested, ok := slot.(*branches); ok {
			for _, branch := range nested.byBinding.Scan {
				branch.each(visit)
			}
		}
	}
}

func (in *instance) appendWatches(watches []*watch) []*watch {
	for _, slot := range in.slots {
		if w, ok := slot.(*watch); ok {
			watches = append(watches, w)
		}
	}
	return watches
}

// Load runs the query on a view, for which the Router must have every later commit. The
// Router calls wake, with its mutex held, whenever a commit brings the State changes.
func (p *Program) Load(view *storage.View, inputs executor.Inputs, wake func()) (_ *State, err error) {
	s := &State{program: p, wake: wake}
	p.router.retain(p.routes)
	loaded := false
	defer func() {
		if !loaded {
			s.Close()
		}
	}()
	r, err := s.newRun(inputs, nil, view, view.Seq())
	if err != nil {
		return nil, err
	}
	r.start(&s.root, p.slots)
	if _, err := p.root.fill(r); err != nil {
		return nil, err
	}
	if err := r.verify(); err != nil {
		return nil, err
	}
	s.work = r.work
	r.finish()
	s.lateKeys = 0
	loaded = true
	return s, nil
}

// Next returns the first commit that has changes for the State, or math.MaxInt64.
func (s *State) Next() int64 {
	s.program.router.mu.Lock()
	defer s.program.router.mu.Unlock()
	if s.lost {
		return 0
	}
	if len(s.inbox) == 0 {
		return math.MaxInt64
	}
	return s.inbox[0].seq
}

// Step takes the State from the commit since, at which it is current, to the commit of after.
// Nothing that it watches may differ between before and since.
//
// After an error, only Rows, which are unchanged, and Close may be called.
func (s *State) Step(before *storage.View, since int64, after *storage.View, inputs executor.Inputs) (Delta, error) {
	changed, complete := s.program.router.collect(s, after.Seq())
	if !complete || changed > max(minReload, s.work) || s.lateKeys > max(minLateKeys, s.work/2) {
		return Delta{}, ErrReload
	}
	r, err := s.newRun(inputs, before, after, since)
	if err != nil {
		return Delta{}, err
	}
	defer r.finish()
	changes, err := s.program.root.advance(r)
	return Delta{changes, s.result()}, err
}

func (s *State) result() *window { return s.root.slots[s.program.root.slot].(*window) }

// Rows returns the result, in order.
func (s *State) Rows() []Row {
	w := s.result()
	rows := make([]Row, 0, max(0, min(w.end, w.rows.Len())-w.skip))
	for entry := range w.shown() {
		_, row := splitEntry(entry)
		rows = append(rows, Row(row))
	}
	return rows
}

// Bytes estimates the State's memory.
func (s *State) Bytes() int { return s.bytes }

// Close gives up the State's watches and memory.
func (s *State) Close() {
	var watches []*watch
	s.root.each(func(in *instance) { watches = in.appendWatches(watches) })
	s.program.router.update(nil, watches, 0)
	s.program.router.release(s.program.routes)
	s.program.router.budget.Grow(-s.bytes)
}

// run is one load or step.
type run struct {
	*executor.Frame
	slots    []types.Value
	state    *State
	instance *instance

	before, after *storage.View
	since         int64

	// requesting and ended are the watches that the Router must update when the run ends.
	requesting, ended []*watch
	// partition is the rows of the Regroup whose body is about to run.
	partition partitionRows

	// transient is the memory of the changes that are passing between operators.
	transient int
	// grown is the memory that the State has gained in this run.
	grown       int
	work        int
	buffer, key []byte
	argument    [1]types.Value
}

func (s *State) newRun(inputs executor.Inputs, before, after *storage.View, since int64) (_ *run, err error) {
	r, reused := s.program.finished.Get().(*run)
	if reused {
		err = s.program.kit.Reuse(r.Frame, inputs)
	} else {
		r = &run{}
		r.Frame, err = s.program.kit.NewFrame(inputs)
	}
	r.slots = r.Slots()
	r.state = s
	r.instance = &s.root
	r.before = before
	r.after = after
	r.since = since
	r.Host = r
	r.Read(after)
	return r, err
}

// start makes a new instance the current one.
func (r *run) start(in *instance, slots int) {
	in.state = r.state
	in.slots = make([]any, slots)
	r.instance = in
	r.grow(instanceSize + slots*slotSize)
}

// finish ends the run, which must not be used again.
func (r *run) finish() {
	p := r.state.program
	if len(r.requesting)+len(r.ended) > 0 {
		p.router.update(r.requesting, r.ended, r.after.Seq())
	}
	r.Clear()
	*r = run{Frame: r.Frame, buffer: r.buffer, key: r.key}
	p.finished.Put(r)
}

func (r *run) grow(bytes int) {
	r.instance.grow(bytes)
	r.grown += bytes
}

func (in *instance) grow(bytes int) {
	in.bytes += bytes
	in.state.bytes += bytes
	in.state.program.router.budget.Grow(bytes)
}

// check must be called once a row by every loop that holds rows.
func (r *run) check() error {
	if err := r.Step(); err != nil {
		return err
	}
	return r.verify()
}

// verify fails if the State has outgrown its memory, or has come to depend on the time.
func (r *run) verify() error {
	if r.Context.ClockRead {
		return errClock
	}
	unrecorded := r.transient
	if r.grown > 0 {
		unrecorded++ // so that what is recorded is held against the total too
	}
	return r.state.program.router.budget.Check(r.state.bytes+r.transient, unrecorded)
}

func (r *run) value(e executor.Evaluators) (types.Value, error) { return e[0](r.Frame) }
