package subscriptions

import (
	"context"
	"sync"

	"github.com/eddydb/eddy/storage"
	"github.com/eddydb/eddy/subscriptions/changelog"
)

// readyQueue holds the row-level members of a feed that may have unread events, in the order in which they are served.
type readyQueue struct {
	wakeup chan struct{}

	mu      sync.Mutex
	waiting []*feedMember
}

func (q *readyQueue) add(m *feedMember) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if !m.waiting {
		m.waiting = true
		q.waiting = append(q.waiting, m)
	}
	select {
	case q.wakeup <- struct{}{}:
	default:
	}
}

func (q *readyQueue) take() (members []*feedMember) {
	q.mu.Lock()
	defer q.mu.Unlock()
	members = q.waiting
	q.waiting = nil
	for _, m := range members {
		m.waiting = false
	}
	return members
}

func (f *Feed) startTail(m *feedMember, after *changelog.ResumePoint) (start changelog.ResumePoint, err error) {
	f.tailing.Do(func() {
		f.ready.wakeup = make(chan struct{}, 1)
		f.spawn(f.followTables)
	})
	defer f.ready.add(m)
	m.tail, start, err = f.registry.logs.Tail(f.ctx, m.Tables, after, func() { f.ready.add(m) })
	return start, err
}

func (f *Feed) followTables() error {
	for {
		select {
		case <-f.ready.wakeup:
		case <-f.ctx.Done():
			return context.Cause(f.ctx)
		}
		for _, m := range f.ready.take() {
			if err := f.pushEvents(m); err != nil {
				return err
			}
		}
	}
}

// pushEvents sends one batch of a member's events. It reads under the mutex, so a blocked writer holds only one batch.
func (f *Feed) pushEvents(m *feedMember) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.members[m.ID] != m {
		return nil
	}
	batch := f.registry.newEventBatch()
	defer batch.release()
	more, err := f.readEvents(m, batch)
	if more {
		f.ready.add(m)
	}
	if len(batch.rows) > 0 {
		if err := f.writer.Events(m.ID, batch.rows); err != nil {
			return err
		}
	}
	if err != nil {
		f.drop(m)
		return f.writer.Ended(m.ID, err)
	}
	return nil
}

func (f *Feed) readEvents(m *feedMember, batch *eventBatch) (more bool, err error) {
	renderer, err := m.renderer()
	if err != nil {
		return false, err
	}
	view := f.registry.store.LatestView()
	defer view.Close()
	filter, err := f.registry.newFilter(f.ctx, &m.subscription, view, view.Catalog)
	if err != nil {
		return false, err
	}
	size := 0
	return m.tail.Read(view, filter.screen, func(e *storage.Event) error {
		admitted, err := filter.admits(e)
		if err != nil {
			return err
		}
		hasRoom := true
		if admitted {
			hasRoom = batch.add(e, renderer.Row(e))
		}
		size += len(e.Old) + len(e.New)
		if !hasRoom || size >= MaxPushBytes || len(batch.rows) == MaxPush {
			return changelog.ErrStop
		}
		return nil
	})
}
