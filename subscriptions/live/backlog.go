package live

import (
	"sort"
	"time"

	"github.com/eddydb/eddy/storage"
)

// A query that is further behind than either of these skips ahead.
const (
	// MaxLag is the age of the next commit that it would run on.
	MaxLag = 2 * time.Second
	// MaxBacklog is the number of commits, each with its snapshot, kept for it.
	MaxBacklog = 20_000
)

// backlog is the recent commits that busy queries have yet to look at.
type backlog struct {
	commits []*storage.Commit
	// floor is the last commit that was let go.
	floor int64
}

func (b *backlog) add(commit *storage.Commit) {
	commit.Retain()
	b.commits = append(b.commits, commit)
	if len(b.commits) > MaxBacklog {
		b.dropThrough(b.commits[0].Seq)
	}
}

func (b *backlog) after(seq int64) []*storage.Commit {
	return b.commits[sort.Search(len(b.commits), func(i int) bool { return b.commits[i].Seq > seq }):]
}

func (b *backlog) last() *storage.Commit { return b.commits[len(b.commits)-1] }

func (b *backlog) dropThrough(seq int64) {
	for len(b.commits) > 0 && b.commits[0].Seq <= seq {
		b.floor = b.commits[0].Seq
		b.commits[0].Release()
		b.commits[0], b.commits = nil, b.commits[1:]
	}
}
