package live

// entrySize estimates the memory of an entry without rows.
const entrySize = 160

// entry is what happened to a result in the commits from first to seq. One with an empty
// change only marks that the result is unknown at the commits inside its span.
type entry struct {
	first, seq int64
	kind       Kind
	change
	merged   changeSum   // replaces change once others are merged in
	size     int         // of a diff
	shared   *sharedDiff // may be nil
	snapshot *snapshot   // for one of that kind
	err      error
	// consumed counts the rows that a fetch has sent of it.
	consumed int
	// recovered marks the first diff after an error.
	recovered bool
	// positions is set for a diff of a query with Positions.
	positions bool
}

// visible reports whether a fetch returns a row for the entry. Only a group's fetch returns
// rows for the start and the end of an error; that of a single subscription raises the error.
func (e *entry) visible(inGroup bool) bool {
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
