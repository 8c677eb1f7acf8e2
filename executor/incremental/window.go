package incremental

import (
	"iter"
	"sort"
)

// window is the state of a topK.
type window struct {
	// rows is the input's first rows, without gaps. complete is set if they are all of its rows.
	rows     sortedSet
	complete bool
	bytes    int
	// It shows the rows from skip up to end, and holds at most capacity.
	skip, end, capacity int
	// widening makes the next step of an inner limit show more rows.
	widening bool
}

func (w *window) shown() iter.Seq[string] { return w.between(w.skip, w.end) }

func (w *window) between(from, to int) iter.Seq[string] {
	return func(yield func(string) bool) {
		first, ok := w.rows.GetAt(from)
		left := to - from
		if ok && left > 0 {
			w.rows.Ascend(first, func(entry string) bool {
				left--
				return yield(entry) && left > 0
			})
		}
	}
}

// shownBefore counts the shown entries that are less than one, which need not be held.
func (w *window) shownBefore(entry string) int {
	shown := max(0, min(w.end, w.rows.Len())-w.skip)
	return sort.Search(shown, func(i int) bool {
		held, _ := w.rows.GetAt(w.skip + i)
		return held >= entry
	})
}

// hidesRows reports whether the input may have rows after those that are shown.
func (w *window) hidesRows() bool { return !w.complete || w.rows.Len() > w.end }

func (w *window) sizeAfter(changes *bag) int {
	size := w.rows.Len()
	for _, weight := range changes.all() {
		size += weight
	}
	return size
}

// apply takes in changes, and returns those to the entries that are shown.
func (w *window) apply(changes *bag) *bag {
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
	return shown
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
		w.complete = false
	}
}

func (w *window) lastPosition() (position string) {
	if last, ok := w.rows.Max(); ok {
		position, _ = splitEntry(last)
	}
	return position
}

// shift records how an entry's arrival or departure changes the rows that are shown. The row that appears is the entry
// itself or, if that is among the skipped rows, the first one after them. Either pushes the last shown row out.
func (w *window) shift(entry string, weight int, shown *bag) {
	first, shows := w.rows.GetAt(w.skip)
	next, overflows := w.rows.GetAt(w.end)
	if !shows || overflows && entry >= next {
		return
	}
	shown.add(max(entry, first), weight)
	if overflows {
		shown.add(next, -weight)
	}
}
