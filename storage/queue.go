package storage

import (
	"slices"
	"sync"
	"time"
)

const (
	// maxGroupSize bounds the commits that share one sync.
	maxGroupSize = 1024
	// restAfterVainWait is how many groups then leave at once, so that writers who pause between commits lose little.
	restAfterVainWait = 16
	// maxGathering keeps a group that took long, such as a large commit, from holding up the next.
	maxGathering = 5 * time.Millisecond
)

// commitQueue lets one group of commits through at a time. The first of a group does the work for
// all, so a commit that finds the queue empty needs no other goroutine.
type commitQueue struct {
	mu sync.Mutex
	// waiting starts with the group in progress.
	waiting []*proposal
	// began is when that group left. The next one may wait until due for the queue to reach
	// expected, the length that it had as the last one ended, and hears of that on full.
	began, due time.Time
	expected   int
	full       chan struct{}
	resting    int
}

// await returns once p has had its outcome or, reporting true, is the first in the queue.
func (q *commitQueue) await(p *proposal) (first bool) {
	q.mu.Lock()
	q.waiting = append(q.waiting, p)
	if len(q.waiting) == 1 {
		q.mu.Unlock()
		return true
	}
	if q.full != nil && len(q.waiting) >= q.expected {
		close(q.full)
		q.full = nil
	}
	p.turn = make(chan bool, 1)
	q.mu.Unlock()
	return <-p.turn
}

// gather gives the writers of the last group as long as it took to come back. Busy writers otherwise
// split into two groups that take turns, which halves their rate where a group costs much more than a commit.
func (q *commitQueue) gather() {
	q.mu.Lock()
	defer q.mu.Unlock()
	patience := time.Until(q.due)
	q.resting = max(q.resting-1, 0)
	if q.resting == 0 && len(q.waiting) < q.expected && patience > 0 {
		full := make(chan struct{})
		q.full = full
		q.mu.Unlock()
		select {
		case <-full:
		case <-time.After(min(patience, maxGathering)):
		}
		q.mu.Lock()
		if q.full != nil {
			q.full = nil
			q.resting = restAfterVainWait
		}
	}
	q.began = time.Now()
}

func (q *commitQueue) group() []*proposal {
	q.mu.Lock()
	defer q.mu.Unlock()
	return slices.Clone(q.waiting[:min(len(q.waiting), maxGroupSize)])
}

func (q *commitQueue) finish(group []*proposal) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if !q.began.IsZero() {
		q.due, q.expected = time.Now().Add(time.Since(q.began)), min(len(q.waiting), maxGroupSize)
	}
	for _, p := range group[1:] {
		p.turn <- false
	}
	q.waiting = slices.Delete(q.waiting, 0, len(group))
	if len(q.waiting) > 0 {
		q.waiting[0].turn <- true
	}
}
