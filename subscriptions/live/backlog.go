package live

import (
	"sort"
	"time"

	"github.com/eddydb/eddy/storage"
)

// A query that is further behind than any of these skips ahead.
const (
	// MaxLag is the age of the next commit that it would run on.
	MaxLag = 2 * time.Second
	// MaxBacklog is the number of commits, each with its snapshot, kept for it.
	MaxBacklog = 20_000
	// MaxBacklogBytes is the size of what they wrote. The latest is kept at any size.
	MaxBacklogBytes = 256 << 20
)

// backlog is the recent commits that busy queries have yet to look at.
type backlog struct {
	commits []*storage.Commit
	bytes   int
	// floor is the last commit that was let go.
	floor int64
}

func (b *backlog) add(commit *storage.Commit) {
	commit.Retain()
	b.commits = append(b.commits, commit)
	b.bytes += commit.Size()
	for len(b.commits) > MaxBacklog || len(b.commits) > 1 && b.bytes > MaxBacklogBytes {
		b.dropThrough(b.commits[0].Seq)
	}
}

func (b *backlog) after(seq int64) []*storage.Commit {
	first := sort.Search(len(b.commits), func(i int) bool { return b.commits[i].Seq > seq })
	return b.commits[first:]
}

func (b *backlog) last() *storage.Commit { return b.commits[len(b.commits)-1] }

func (b *backlog) dropThrough(seq int64) {
	for len(b.commits) > 0 && b.commits[0].Seq <= seq {
		oldest := b.commits[0]
		b.floor = oldest.Seq
		b.bytes -= oldest.Size()
		oldest.Release()
		b.commits[0] = nil
		b.commits = b.commits[1:]
	}
}
