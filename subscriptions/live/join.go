package live

import (
	"cmp"

	"github.com/eddydb/eddy/storage"
)

// activate starts a dormant subscription. A group's members start at one commit.
func (e *Engine) activate(s *Subscription, at *storage.Snapshot) {
	if s.group != nil {
		s.group.activate(e, at)
	} else if s.query == nil || s.discarded {
		e.attach(s, at)
	}
}

func (e *Engine) attach(s *Subscription, at *storage.Snapshot) {
	if s.discarded {
		s.discarded = false
		s.join(1, at) // the reader may be at any earlier commit
		return
	}
	s.query = e.queryFor(s, at)
	s.query.subscribers[s] = struct{}{}
	e.follow(s.identity, s.query)
	s.join(at.Seq, at)
}

// join replaces the queue with a snapshot as of at, the latest commit. The reader is known to be right up to the commit before first.
func (s *Subscription) join(first int64, at *storage.Snapshot) {
	s.stopJoining()
	s.clear()
	s.joining = at.Retain()
	s.joinFirst = min(first, at.Seq)
	s.query.addJoiner(s)
	s.finishJoin()
	s.progressed()
}

func (q *query) addJoiner(s *Subscription) {
	if q.joiners == nil {
		q.joiners = map[*Subscription]struct{}{}
	}
	q.joiners[s] = struct{}{}
}

// finishJoin queues the snapshot that the subscription waits for, if its query has reached that commit.
func (s *Subscription) finishJoin() {
	q := s.query
	seq := s.joining.Seq
	if q.busy && q.through < seq {
		return
	}
	s.stopJoining()
	s.needsSnapshot = q.err != nil
	switch {
	case q.err != nil:
		s.push(entry{first: s.joinFirst, seq: seq, kind: KindError, err: q.err}, s.sealed)
	case s.NoSnapshots && s.starting():
		s.startWithout(seq)
	default:
		s.pushSnapshot(s.joinFirst, seq)
	}
	if s.starting() {
		s.start(cmp.Or(q.err, s.budget.Admit(0))) // a first result may not take the server past its budget
	}
}

func (s *Subscription) stopJoining() {
	if s.joining != nil {
		s.joining.Release()
		s.joining = nil
		delete(s.query.joiners, s)
		if len(s.query.joiners) == 0 {
			s.query.joiners = nil
		}
	}
}

func (s *Subscription) pushSnapshot(first, seq int64) {
	start := entry{first: first, seq: seq, kind: KindReset}
	if !s.NoSnapshots {
		start.snapshot = s.query.currentSnapshot()
		start.kind = KindSnapshot
		start.added = start.snapshot.rows
	}
	s.push(start, s.sealed)
}
