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

// entrySize estimates the memory of an entry without rows.
const entrySize = 160

// entry is what happened to a result in the commits from first to seq. One whose
// change is empty is kept only to mark that the states inside its span are unknown.
type entry struct {
	first, seq int64
	kind       Kind
	change
	merged   sum       // replaces change once others are merged in
	size     int       // of a diff
	shared   *sharing  // may be nil
	snapshot *snapshot // for one of that kind
	err      error
	// consumed counts the rows that a fetch has sent of it.
	consumed int
	// recovered marks the first diff after an error.
	recovered bool
	// positions is set for a diff of a query with Positions.
	positions bool
}

// shown reports whether a reader gets a row for the entry. Only a group is told
// in rows when an error begins and ends.
func (e *entry) shown(inGroup bool) bool {
	if e.kind == KindDiff {
		return !e.empty() || e.merged != nil && !e.merged.empty() || e.recovered && inGroup
	}
	return e.kind != KindError || inGroup
}

func (e *entry) snapshotSize() int {
	if e.kind != KindSnapshot {
		return 0
	}
	return sizeOf(e.added)
}

// absorb merges the next diff into a diff.
func (e *entry) absorb(next entry) {
	if e.merged == nil || e.consumed > 0 {
		_, rest := e.unconsumed()
		e.merged = bagSum{}
		if e.positions {
			e.merged = &listSum{}
		}
		e.size = e.merged.add(rest)
		e.change = change{}
		e.shared = nil
		e.consumed = 0
	}
	e.size += e.merged.add(next.change)
	e.seq = next.seq
	e.recovered = e.recovered || next.recovered
}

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

// push adds an entry or, if the queue is full, merges it with the last. The reader
// may stand at the commit sealed, so that is not merged across if it can be helped.
func (q *queue) push(next entry, sealed int64) {
	if !q.full() {
		q.overflow = 0
		q.append(next)
		return
	}
	if q.group != nil {
		sealed = max(sealed, q.group.sealed)
	}
	open := func(kind Kind) bool {
		last := q.entries[len(q.entries)-1]
		return last.kind == kind && (last.first > sealed || next.seq <= sealed || q.overflow >= maxOverflow)
	}
	if last := q.entries[len(q.entries)-1]; open(KindError) { // an error is a state, which next prolongs or replaces
		if next.kind == KindDiff && !next.recovered {
			last.seq = next.seq
			return
		}
		next.first = last.first
		q.forget(last)
		q.entries = q.entries[:len(q.entries)-1]
	}
	if next.kind == KindDiff && open(KindDiff) {
		last := q.entries[len(q.entries)-1]
		q.count(last, -1)
		last.absorb(next)
		q.count(last, +1)
		return
	}
	q.overflow++
	q.append(next)
}

// full also holds when memory is short, as a merged diff is never much larger than the result.
func (q *queue) full() bool {
	return len(q.entries) >= MaxQueuedDiffs || q.bytes >= MaxQueuedBytes ||
		len(q.entries) > maxOverflow && q.budget.Used() > q.budget.Total/8*7
}

// count records the memory of an entry that comes (+1) or goes (-1).
func (q *queue) count(e *entry, sign int) {
	bytes := entrySize + e.size
	if e.snapshot != nil {
		e.snapshot.count(q.budget, sign)
	} else if e.shared != nil && !firstOrLast(&e.shared.queues, sign) {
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
	q.entries[0], q.entries = nil, q.entries[1:]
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
func (q *queue) startWithout(seq int64) { q.base, q.omitted = seq, true }

// reaches reports whether nothing that follows the commit after has been dropped.
func (q *queue) reaches(after int64) bool { return after >= q.base || after == 0 && q.omitted }
