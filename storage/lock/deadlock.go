package lock

import (
	"cmp"
	"slices"
)

// resolveCycles reports whether owner can wait without a deadlock. A cycle in which
// someone waits only for its turn in a queue is broken by letting it overtake.
func resolveCycles(owner *Owner) bool {
	for {
		s := search{goal: owner.group(), visited: map[*Owner]bool{}}
		if !s.leadsBack(owner) {
			return true
		}
		if s.queued == nil {
			return false
		}
		s.queued.jumpsQueue = true
		s.queued.resource.wake()
	}
}

// search walks the graph of who waits for whom.
type search struct {
	goal    *Owner
	visited map[*Owner]bool
	queued  *waiter // on the cycle found, and behind a waiter rather than a holder
}

func (s *search) leadsBack(from *Owner) bool {
	from = from.group()
	if delegate := from.delegate; delegate != nil {
		return delegate == s.goal || s.leadsBack(delegate)
	}
	w := from.waiting
	if w == nil || s.visited[from] {
		return false
	}
	s.visited[from] = true
	for _, h := range w.resource.holders {
		if h.blocks(from, w.mode) && (h.owner.group() == s.goal || s.leadsBack(h.owner)) {
			return true
		}
	}
	if w.jumpsQueue {
		return false
	}
	queue := w.resource.queue
	for _, earlier := range slices.Backward(queue[:slices.Index(queue, w)]) {
		if earlier.mode&w.mode.conflicts() == 0 {
			continue
		}
		if earlier.owner.group() == s.goal || s.leadsBack(earlier.owner) {
			s.queued = w
			return true
		}
		if earlier.mode == w.mode && !earlier.jumpsQueue {
			break // it waits for all the others that w does
		}
	}
	return false
}

// Blockers returns the sessions that hold what a session waits for, or that are ahead of it in the queue. Any goroutine may ask.
func (m *Manager) Blockers(session *Owner) (blockers []*Owner) {
	m.mu.Lock()
	defer m.mu.Unlock()
	from := cmp.Or(session.delegate, session)
	w := from.waiting
	if w == nil {
		return nil
	}
	for _, h := range w.resource.holders {
		if h.blocks(from, w.mode) {
			blockers = append(blockers, h.owner.group())
		}
	}
	queue := w.resource.queue
	for _, earlier := range queue[:slices.Index(queue, w)] {
		if earlier.mode&w.mode.conflicts() != 0 && !w.jumpsQueue {
			blockers = append(blockers, earlier.owner.group())
		}
	}
	return blockers
}
