package storage

import (
	"slices"
	"sync"
	"time"
)

const (
	// maxGroupSize bounds the commits that share one sync.
	maxGroupSize = 1024
	// backoffGroups is how many groups go without delay after one was delayed in vain, so that writers who pause lose little.
	backoffGroups = 16
	// maxCommitDelay keeps a group that took long, such as a large commit, from holding up the next.
	maxCommitDelay = 5 * time.Millisecond
)

// commitQueue lets one group of commits through at a time. The first of a group does the work for
// all, so a commit that finds the queue empty needs no other goroutine.
type commitQueue struct {
	mu sync.Mutex
	// waiting starts with the group in progress.
	waiting []*proposal
	// began is when the group in progress started.
	began time.Time
	// The next group may wait until due for the queue to reach expected, its length when the last group ended.
	due      time.Time
	expected int
	// full is closed when the queue reaches expected. It is nil unless a group is waiting.
	full chan struct{}
	// backoff counts down from backoffGroups.
	backoff int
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

// delay is like PostgreSQL's commit_delay: it waits for the writers of the last group to come back, for as long as that group
// took. Busy writers otherwise split into two groups that take turns, which halves their rate where a group is costly.
func (q *commitQueue) delay() {
	q.mu.Lock()
	defer q.mu.Unlock()
	remaining := time.Until(q.due)
	q.backoff = max(q.backoff-1, 0)
	if q.backoff == 0 && len(q.waiting) < q.expected && remaining > 0 {
		full := make(chan struct{})
		q.full = full
		q.mu.Unlock()
		select {
		case <-full:
		case <-time.After(min(remaining, maxCommitDelay)):
		}
		q.mu.Lock()
		if q.full != nil {
			q.full = nil
			q.backoff = backoffGroups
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
		q.due = time.Now().Add(time.Since(q.began))
		q.expected = min(len(q.waiting), maxGroupSize)
	}
	for _, p := range group[1:] {
		p.turn <- false
	}
	q.waiting = slices.Delete(q.waiting, 0, len(group))
	if len(q.waiting) > 0 {
		q.waiting[0].turn <- true
	}
}
