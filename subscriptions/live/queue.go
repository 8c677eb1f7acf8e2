package live

import "github.com/eddydb/eddy/executor/incremental"

// A queue is full, and merges what comes next, at either of these.
const (
	MaxQueuedDiffs = 10_000
	MaxQueuedBytes = 16 << 20
)

// maxOverflow bounds the entries that a full queue takes so as not to merge across
// a barrier.
const maxOverflow = 8

// queue holds the entries that a subscription's reader has not acknowledged.
type queue struct {
	owner   *Subscription
	budget  *incremental.Budget
	group   *group // may be nil
	entries []*entry
	bytes   int
	// overflow counts the entries added since it became full.
	overflow int
	// base is the earliest commit from which entries can take a reader on.
	base int64
	// omitted is set while base is the commit of a first snapshot that was not wanted.
	omitted bool
}

// push adds an entry or, if the queue is full, merges it with the last. The reader may
// resume from the commit sealed, so merging across that is put off for up to maxOverflow entries.
func (q *queue) push(next entry, sealed int64) {
	if !q.full() {
		q.overflow = 0
		q.append(next)
		return
	}
	if q.group != nil {
		sealed = max(sealed, q.group.sealed)
	}
	mergesInto := func(kind Kind) bool {
		last := q.last()
		return last.kind == kind && (last.first > sealed || next.seq <= sealed || q.overflow >= maxOverflow)
	}
	if mergesInto(KindError) { // an error is a state, which next prolongs or replaces
		last := q.last()
		if next.kind == KindDiff && !next.recovered {
			last.seq = next.seq
			return
		}
		next.first = last.first
		q.forget(last)
		q.entries = q.entries[:len(q.entries)-1]
	}
	if next.kind == KindDiff && mergesInto(KindDiff) {
		last := q.last()
		q.count(last, -1)
		last.absorb(next)
		q.count(last, +1)
		return
	}
	q.overflow++
	q.append(next)
}

func (q *queue) last() *entry { return q.entries[len(q.entries)-1] }

// full also holds when memory is short, as a merged diff is never much larger than the result.
func (q *queue) full() bool {
	return len(q.entries) >= MaxQueuedDiffs || q.bytes >= MaxQueuedBytes ||
		len(q.entries) > maxOverflow && q.budget.Pressure() >= incremental.Short
}

// count records the memory of an entry that comes (+1) or goes (-1).
func (q *queue) count(e *entry, sign int) {
	bytes := entrySize + e.size
	switch {
	case e.snapshot != nil:
		e.snapshot.count(q.budget, sign)
	case e.shared == nil:
	case firstOrLast(&e.shared.queues, sign):
		bytes += e.size // for its JSON, which is kept with it
	default:
		bytes = entrySize
	}
	q.bytes += sign * e.size
	q.budget.Grow(sign * bytes)
}

func (q *queue) append(e entry) {
	q.entries = append(q.entries, &e)
	q.count(&e, +1)
	if q.group != nil {
		q.group.queued.Set(queued{q.owner, &e})
	}
}

func (q *queue) forget(e *entry) {
	q.count(e, -1)
	if q.group != nil {
		q.group.queued.Delete(queued{q.owner, e})
	}
}

// acknowledge drops the first entry.
func (q *queue) acknowledge() {
	first := q.entries[0]
	q.forget(first)
	q.entries[0] = nil
	q.entries = q.entries[1:]
	q.advanceBase(first.seq)
}

func (q *queue) advanceBase(seq int64) {
	q.base = seq
	q.omitted = false
	if q.group != nil {
		q.group.base = max(q.group.base, q.base)
	}
}

func (q *queue) clear() {
	for _, e := range q.entries {
		q.forget(e)
	}
	q.entries = nil
	q.base = 0
	q.omitted = false
}

// startWithout starts the queue after a snapshot at seq that is not to be sent.
func (q *queue) startWithout(seq int64) {
	q.base = seq
	q.omitted = true
}

// reaches reports whether nothing that follows the commit after has been dropped.
func (q *queue) reaches(after int64) bool { return after >= q.base || after == 0 && q.omitted }
