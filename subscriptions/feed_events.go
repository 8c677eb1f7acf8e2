package subscriptions

import (
	"context"
	"slices"
	"sync"

	"github.com/eddydb/eddy/sql/types"
	"github.com/eddydb/eddy/storage"
	"github.com/eddydb/eddy/subscriptions/changelog"
)

// unread is the row-level members of a feed that may have events, in the order of their turns.
type unread struct {
	news chan struct{}

	mu      sync.Mutex
	waiting []*member
}

func (u *unread) add(m *member) {
	u.mu.Lock()
	defer u.mu.Unlock()
	if !m.waiting {
		m.waiting, u.waiting = true, append(u.waiting, m)
	}
	select {
	case u.news <- struct{}{}:
	default:
	}
}

func (u *unread) take() (members []*member) {
	u.mu.Lock()
	defer u.mu.Unlock()
	members = u.waiting
	u.waiting = nil
	for _, m := range members {
		m.waiting = false
	}
	return members
}

func (f *Feed) startTail(m *member, after *changelog.Place) (start changelog.Place, err error) {
	f.tailing.Do(func() {
		f.unread.news = make(chan struct{}, 1)
		f.pump(f.followTables)
	})
	defer f.unread.add(m)
	m.tail, start, err = f.registry.logs.Tail(f.ctx, m.Tables, after, func() { f.unread.add(m) })
	return start, err
}

func (f *Feed) followTables() error {
	for {
		select {
		case <-f.unread.news:
		case <-f.ctx.Done():
			return context.Cause(f.ctx)
		}
		for _, m := range f.unread.take() {
			if err := f.pushEvents(m); err != nil {
				return err
			}
		}
	}
}

// pushEvents gives a member one turn. It reads under the mutex, so a blocked outlet holds only one turn's rows.
func (f *Feed) pushEvents(m *member) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.members[m.ID] != m {
		return nil
	}
	rows, more, err := f.readEvents(m)
	if more {
		f.unread.add(m)
	}
	if len(rows) > 0 {
		if err := f.outlet.Events(m.ID, rows); err != nil {
			return err
		}
	}
	if err != nil {
		f.drop(m)
		return f.outlet.Ended(m.ID, err)
	}
	return nil
}

func (f *Feed) readEvents(m *member) (rows [][]types.Value, more bool, err error) {
	renderer, err := m.renderer()
	if err != nil {
		return nil, false, err
	}
	view := f.registry.store.LatestView()
	defer view.Close()
	filter, err := m.newFilter(view, view.Catalog)
	if err != nil {
		return nil, false, err
	}
	size := 0
	more, err = m.tail.Read(view, func(e *storage.Event) error {
		admitted, err := filter.admits(e)
		if err != nil {
			return err
		}
		if admitted {
			rows = append(rows, slices.Clone(renderer.Row(e)))
		}
		size += len(e.Old) + len(e.New)
		if size >= MaxPushBytes || len(rows) == MaxPush {
			return changelog.ErrEnough
		}
		return nil
	})
	return rows, more, err
}
