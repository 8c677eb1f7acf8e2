package incremental

import (
	"cmp"
	"errors"
	"iter"
	"math"

	"github.com/eddydb/eddy/executor"
	"github.com/eddydb/eddy/planner/dataflow"
	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/sql/types"
)

// spareRows is how many rows a refill takes beyond twice those that it needs.
const spareRows = 8

// topK holds the first rows of its input. If that is stateless they need not be all, as
// it can be read again when too few are left.
type topK struct {
	slot             int
	input            operator
	columns          executor.Layout
	place            plan.Column
	position, bounds executor.Evaluators
	refills, sorted  bool
}

// window is the state of a topK.
type window struct {
	// rows is all of the input up to the last of them, and all of it if whole.
	rows  sortedSet
	whole bool
	bytes int
	// It shows the rows from skip up to end, and holds at most capacity.
	skip, end, capacity int
}

func (c *compiler) topK(n *dataflow.TopK, columns executor.Layout) *topK {
	return &topK{
		slot: c.newSlot(), input: c.operator(n.Input, reads(n.Position).With(columns...)), columns: columns, place: n.Place,
		position: c.kit.Exprs(n.Position), bounds: c.kit.Exprs(n.Offset, n.Count), refills: dataflow.Stateless(n.Input), sorted: n.Sorted,
	}
}

func (w *window) shown() iter.Seq[string] {
	return func(yield func(string) bool) {
		first, ok := w.rows.GetAt(w.skip)
		if left := w.end - w.skip; ok && left > 0 {
			w.rows.Ascend(first, func(entry string) bool {
				left--
				return yield(entry) && left > 0
			})
		}
	}
}

func (w *window) insert(entry string) {
	w.rows.Insert(entry)
	w.bytes += len(entry) + RowOverhead
}

func (w *window) remove(entry string) {
	w.rows.Delete(entry)
	w.bytes -= len(entry) + RowOverhead
}

func (w *window) trim() {
	for w.rows.Len() > w.capacity {
		last, _ := w.rows.Max()
		w.remove(last)
		w.whole = false
	}
}

func (w *window) lastPosition() (position string) {
	if last, ok := w.rows.Max(); ok {
		position, _ = splitEntry(last)
	}
	return position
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
	r.slots[t.place] = types.NewString(position)
	r.decode(t.columns, row)
	return emit(weight)
}

func (t *topK) fill(r *run) (*window, error) {
	skip, end, err := t.bounds.Window(r.Frame)
	if err != nil {
		return nil, err
	}
	w := slotOf[window](r, t.slot)
	if w.skip, w.end, w.capacity = int(skip), int(end), math.MaxInt; skip == end {
		return w, nil
	} else if t.refills {
		w.capacity = w.end
	}
	err = t.read(r, w)
	r.grow(w.bytes)
	return w, err
}

// read puts the input's first rows in an empty window.
func (t *topK) read(r *run, w *window) error {
	errFull := errors.New("window full") // its own, as it may pass through other windows
	w.whole = true
	err := t.input.load(r, func(int) error {
		position, err := r.value(t.position)
		if err != nil {
			return err
		}
		if w.rows.Len() == w.capacity && position.Str() > w.lastPosition() {
			w.whole = false
			return nil
		}
		before := w.bytes
		w.insert(r.entry(position.Str(), t.columns))
		w.trim()
		if r.passing += w.bytes - before; t.sorted && w.rows.Len() == w.capacity {
			w.whole = false
			return errFull
		}
		return r.check()
	})
	if r.passing -= w.bytes; errors.Is(err, errFull) {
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
	changes, err := t.within(r, w)
	if err = cmp.Or(err, r.verify()); err != nil || changes.Len() == 0 {
		return changes, err
	}
	size := w.rows.Len()
	for _, weight := range changes.all() {
		size += weight
	}
	defer func(before int) { r.grow(w.bytes - before) }(w.bytes)
	if !w.whole && size < w.end {
		return t.refill(r, w)
	}
	shown := &bag{}
	for entry, weight := range changes.all() {
		if weight < 0 {
			w.shift(entry, -1, shown)
			w.remove(entry)
		}
	}
	for entry, weight := range changes.all() {
		if weight > 0 {
			w.insert(entry)
			w.shift(entry, +1, shown)
		}
	}
	w.trim()
	return shown, nil
}

// within returns the input's changes, but for those past the rows that are held. Those may
// be wrong, since the input does not watch what it has not read.
func (t *topK) within(r *run, w *window) (*bag, error) {
	last := w.lastPosition()
	var position types.Value
	return r.gather(func(r *run, emit emitter) error {
		return t.input.step(r, func(weight int) (err error) {
			if position, err = r.value(t.position); err != nil || !w.whole && position.Str() > last {
				return err
			}
			return emit(weight)
		})
	}, func() (string, error) { return r.entry(position.Str(), t.columns), nil })
}

// shift notes what shows because an entry is in the window: itself or, if it is among the
// skipped, the first row, which pushes out the one after the last.
func (w *window) shift(entry string, weight int, shown *bag) {
	first, shows := w.rows.GetAt(w.skip)
	next, overflows := w.rows.GetAt(w.end)
	if !shows || overflows && entry >= next {
		return
	}
	if shown.add(max(entry, first), weight); overflows {
		shown.add(next, -weight)
	}
}

func (t *topK) refill(r *run, w *window) (*bag, error) {
	fresh := window{skip: w.skip, end: w.end, capacity: 2*w.end + spareRows}
	if !t.sorted { // each refill reads all, so they must get rarer
		fresh.capacity = 2*w.capacity + spareRows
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
