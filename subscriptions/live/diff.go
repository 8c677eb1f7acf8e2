package live

import (
	"sync"
)

// Kind says how a reader applies a Diff.
type Kind string

// The kinds of Diff.
const (
	// KindSnapshot replaces what the reader holds with Added.
	KindSnapshot Kind = "snapshot"
	// KindReset stands for a snapshot that the reader did not want.
	KindReset Kind = "reset"
	// KindDiff takes out Removed and then puts in Added.
	KindDiff Kind = "diff"
	// KindError says that a member of a group has started to fail.
	KindError Kind = "error"
)

// Diff takes a subscription's reader to the commit Seq. Its rows are shared.
type Diff struct {
	*Spec
	Seq            int64
	Kind           Kind
	Added, Removed []Row
	// RemovedAt is, for a query with Positions, the index of each removed row before the diff.
	RemovedAt []int
	Err       error

	// addedAt is nil for a snapshot, or the rest of one, whose rows follow each other from firstAt.
	addedAt []int
	firstAt int
	shared  *sharedDiff // may be nil
	source  *diffSource // nil unless it has to be consumed
	sent    int         // rows
}

// AddedAt returns, for a query with Positions, the index of Added[i] after the diff.
func (d *Diff) AddedAt(i int) int {
	if d.addedAt == nil {
		return d.firstAt + i
	}
	return d.addedAt[i]
}

// sharedDiff is what the entries have in common that one change has put in several queues. Its JSON is rendered once.
type sharedDiff struct {
	// queues counts them, so that its memory is recorded once.
	queues int

	rendering sync.Mutex
	rendered  map[Format][2]string
}
