package storage

import "github.com/eddydb/eddy/sql/schema"

// origin is what a statement's changes to one table have in common.
type origin struct {
	table *schema.Table
	// former is the definition that the old rows have, if DDL is converting them.
	former *schema.Table
	// catalog is the transaction's at the time, or nil if it had defined nothing.
	catalog *schema.Catalog
}

// rowChange is an event that is not yet known to be wanted.
type rowChange struct {
	origin
	author   *Author
	op       Op
	old, new []byte
}

// rowChangeOverhead is what a rowChange takes. Its rows are those of the writes.
const rowChangeOverhead = 88

func (c rowChange) size() int {
	return rowChangeOverhead + len(c.author.Role) + len(c.author.Actor)
}

// changesPerChunk bounds what is copied when a list grows.
const changesPerChunk = 4096

// rowChanges is a list that is only added to, so a copy stays what it was.
type rowChanges struct {
	full [][]rowChange
	last []rowChange
}

func (l *rowChanges) empty() bool { return len(l.last) == 0 }

func (l *rowChanges) add(change rowChange) {
	if len(l.last) == changesPerChunk {
		l.full = append(l.full, l.last)
		l.last = make([]rowChange, 0, changesPerChunk)
	}
	l.last = append(l.last, change)
}

func (l *rowChanges) all(yield func(rowChange) bool) {
	for _, chunk := range l.full {
		for _, change := range chunk {
			if !yield(change) {
				return
			}
		}
	}
	for _, change := range l.last {
		if !yield(change) {
			return
		}
	}
}
