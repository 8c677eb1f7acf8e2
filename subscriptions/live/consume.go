package live

// A fetch without AFTER consumes each diff just before it sends it. A driver that asks for
// only some rows of the fetch therefore leaves the rest for the next.

// diffSource is the entry from which such a fetch took a diff.
type diffSource struct {
	engine *Engine
	queued
	// consumed is what the entry's count must be, unless another fetch has taken its rows.
	consumed int
}

// Consume must precede the sending of a diff. If it reports false, another fetch has taken the
// diff or it has been merged, and neither it nor a later one may be sent.
func (d *Diff) Consume() bool { return d.consume(d.length()) }

// ConsumeRow is Consume for a diff that is sent a row at a time: its reset, if it is no KindDiff,
// the removed rows, and the added ones. What is left of it is a diff of its own.
func (d *Diff) ConsumeRow() bool { return d.consume(1) }

func (d *Diff) length() int {
	length := len(d.Removed) + len(d.Added)
	if d.Kind != KindDiff {
		length++
	}
	return length
}

func (d *Diff) consume(rows int) bool {
	from := d.source
	if from == nil {
		return true
	}
	from.engine.mu.Lock()
	defer from.engine.mu.Unlock()
	s := from.member
	e := from.entry
	s.dropInvisible(e.first - 1)
	if len(s.entries) == 0 || s.entries[0] != e || e.seq != d.Seq || e.consumed != from.consumed {
		return false
	}
	e.consumed += rows
	from.consumed = e.consumed
	d.sent += rows
	if d.sent < d.length() {
		s.advanceBase(e.seq) // a reader that stands before it can no longer have it whole
	} else {
		s.acknowledge()
	}
	return true
}

// dropInvisible drops the first entries, up to a commit, as long as no reader would get them.
func (s *Subscription) dropInvisible(through int64) {
	for len(s.entries) > 0 && s.entries[0].seq <= through && !s.entries[0].visible(s.group != nil) {
		s.acknowledge()
	}
}

// dropInvisibleThrough is dropInvisible for all of a target's subscriptions.
func dropInvisibleThrough(f fetchTarget, seq int64) {
	var members []*Subscription
	for e := range f.pending() {
		if e.first > seq {
			break
		}
		members = append(members, e.member)
	}
	for _, s := range members {
		s.dropInvisible(seq)
	}
}

// unconsumed returns what is left of an entry.
func (e *entry) unconsumed() (Kind, change) {
	c := e.change
	if e.merged != nil {
		c = e.merged.change()
	}
	switch {
	case e.consumed == 0:
		return e.kind, c
	case e.kind == KindDiff:
		return KindDiff, c.without(e.consumed)
	}
	return KindDiff, c.without(e.consumed - 1)
}
