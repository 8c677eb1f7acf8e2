package incremental

import (
	"cmp"
	"errors"
	"math"

	"github.com/eddydb/eddy/executor"
	"github.com/eddydb/eddy/planner/dataflow"
	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/sql/types"
	"github.com/eddydb/eddy/storage"
)

// spareRows is how many rows a refill takes beyond twice those that it needs.
const spareRows = 8

// topK holds the first rows of its input. A stateless input can be read again when too few
// rows are left, so only some of its rows are held. Of any other input, all are.
type topK struct {
	slot             int
	input            operator
	columns          executor.Layout
	positionColumn   plan.Column
	position, bounds executor.Evaluators
	refills, sorted  bool
	// innerLimit and isInner are as in dataflow.TopK.
	innerLimit *topK
	isInner    bool
}

func (c *compiler) topK(n *dataflow.TopK, columns executor.Layout) *topK {
	t := &topK{
		slot:           c.newSlot(),
		input:          c.operator(n.Input, reads(n.Position).With(columns...)),
		columns:        columns,
		positionColumn: n.PositionColumn,
		position:       c.kit.Exprs(n.Position),
		bounds:         c.kit.Exprs(n.Offset, n.Count),
		refills:        dataflow.Stateless(n.Input),
		sorted:         n.Sorted,
	}
	t.innerLimit = c.innerLimits[n.InnerLimit]
	t.isInner = n.IsInner
	if t.isInner {
		c.innerLimits[n] = t
	}
	return t
}

func (t *topK) load(r *run, emit emitter) error {
	w, err := t.fill(r)
	if err != nil {
		return err
	}
	for entry := range w.shown() {
		if err := t.emit(r, entry, 1, emit); err != nil {
			return err
		}
	}
	return nil
}

func (t *topK) emit(r *run, entry string, weight int, emit emitter) error {
	position, row := splitEntry(entry)
	r.slots[t.positionColumn] = types.NewString(position)
	r.decode(t.columns, row)
	return emit(weight)
}

func (t *topK) fill(r *run) (*window, error) {
	skip, end, err := t.bounds.Window(r.Frame)
	if err != nil {
		return nil, err
	}
	w := slotOf[window](r, t.slot)
	w.skip = int(skip)
	w.end = int(end)
	w.capacity = math.MaxInt
	if skip == end {
		return w, nil
	}
	if t.refills {
		w.capacity = w.end
	}
	if t.isInner {
		w.skip = 0
	}
	err = t.read(r, w)
	r.grow(w.bytes)
	if err != nil || t.innerLimit == nil {
		return w, err
	}
	more := &bag{}
	defer func(before int) { r.grow(w.bytes - before) }(w.bytes)
	defer r.release(more)
	if err := t.widenInnerLimit(r, w, more); err != nil {
		return w, err
	}
	w.apply(more)
	return w, nil
}

// read puts the input's first rows in an empty window.
func (t *topK) read(r *run, w *window) error {
	errFull := errors.New("window full") // made anew, since it may pass through the reads of other windows
	w.complete = true
	err := t.input.load(r, func(int) error {
		position, err := r.value(t.position)
		if err != nil {
			return err
		}
		if w.rows.Len() == w.capacity && position.Str() > w.lastPosition() {
			w.complete = false
			return nil
		}
		before := w.bytes
		w.insert(r.entry(position.Str(), t.columns))
		w.trim()
		r.transient += w.bytes - before
		if t.sorted && w.rows.Len() == w.capacity {
			w.complete = false
			return errFull
		}
		return r.check()
	})
	r.transient -= w.bytes
	if errors.Is(err, errFull) {
		return nil
	}
	return err
}

func (t *topK) step(r *run, emit emitter) error {
	changes, err := t.advance(r)
	if err != nil {
		return err
	}
	for entry, weight := range changes.all() {
		if err := t.emit(r, entry, weight, emit); err != nil {
			return err
		}
	}
	return nil
}

// advance returns the changes to the entries that are shown. If it fails, there are none.
func (t *topK) advance(r *run) (*bag, error) {
	w := slotOf[window](r, t.slot)
	if w.skip == w.end {
		return &bag{}, nil
	}
	defer func(before int) { r.grow(w.bytes - before) }(w.bytes)
	if w.widening {
		return t.widen(r, w)
	}
	changes, err := t.within(r, w)
	if err == nil && t.innerLimit != nil {
		err = t.widenInnerLimit(r, w, changes)
	}
	err = cmp.Or(err, r.verify())
	if err != nil || changes.Len() == 0 {
		return changes, err
	}
	if !w.complete && w.sizeAfter(changes) < w.end {
		return t.refill(r, w, w.end)
	}
	return w.apply(changes), nil
}

// widenInnerLimit makes the inner limit return more rows until the window is full, and adds the resulting rows to changes.
func (t *topK) widenInnerLimit(r *run, w *window, changes *bag) error {
	defer func(before *storage.View) { r.before = before }(r.before)
	r.before = r.after // the commit's own changes have been applied already
	for innerLimit := slotOf[window](r, t.innerLimit.slot); w.sizeAfter(changes) < w.end && innerLimit.hidesRows(); {
		innerLimit.widening = true
		more, err := t.within(r, w)
		if err != nil {
			return err
		}
		for entry, weight := range more.all() {
			changes.add(entry, weight)
		}
	}
	return nil
}

// widen makes an inner limit show more entries, and returns the new ones.
func (t *topK) widen(r *run, w *window) (*bag, error) {
	end := 2*w.end + spareRows
	w.widening = false
	if !w.complete && w.rows.Len() < end {
		return t.refill(r, w, end)
	}
	added := &bag{}
	for entry := range w.between(w.end, end) {
		added.add(entry, +1)
	}
	w.end = end
	w.capacity = max(w.capacity, end)
	return added, nil
}

// within returns the input's changes, except those past the last row that is held. Those
// may be incomplete, since the input does not watch what it has not read.
func (t *topK) within(r *run, w *window) (*bag, error) {
	last := w.lastPosition()
	var position types.Value
	return r.gather(func(r *run, emit emitter) error {
		return t.input.step(r, func(weight int) (err error) {
			position, err = r.value(t.position)
			if err != nil || !w.complete && position.Str() > last {
				return err
			}
			return emit(weight)
		})
	}, func() (string, error) { return r.entry(position.Str(), t.columns), nil })
}

// refill reads the input again, for a window that ends at end.
func (t *topK) refill(r *run, w *window, end int) (*bag, error) {
	fresh := window{skip: w.skip, end: end, capacity: 2*end + spareRows}
	if !t.sorted { // each refill reads all, so they must get rarer
		fresh.capacity = 2*max(w.capacity, end) + spareRows
	}
	if err := cmp.Or(t.read(r, &fresh), r.verify()); err != nil {
		return nil, err
	}
	shown := &bag{}
	for entry := range w.shown() {
		shown.add(entry, -1)
	}
	for entry := range fresh.shown() {
		shown.add(entry, +1)
	}
	*w = fresh
	return shown, nil
}
