package subscriptions

import (
	"slices"

	"github.com/eddydb/eddy/storage"
	"github.com/eddydb/eddy/subscriptions/live"
)

func (f *Feed) startQuery(m *feedMember, resumed bool) (seq int64, err error) {
	m.Group = f.group
	f.registry.store.Notifiers.CatchUp(func(at *storage.Snapshot) {
		m.live, err = f.registry.engine.Join(&m.Spec, at, resumed)
		seq = at.Seq
	})
	f.fetching.Do(func() { f.spawn(f.followQueries) })
	return seq, err
}

func (f *Feed) followQueries() error {
	return f.registry.engine.Follow(f.ctx, f.owner, f.group, MaxPush, f.pushDiffs)
}

func (f *Feed) pushDiffs(diffs []live.Diff) error {
	size := 0
	for i := range diffs {
		size += diffs[i].TextSize()
	}
	reserved, err := f.registry.Reserve(f.ctx, size)
	if err != nil {
		return err
	}
	defer reserved.Release()
	f.mu.Lock()
	defer f.mu.Unlock()
	diffs = slices.DeleteFunc(diffs, func(d live.Diff) bool { // removed since the fetch
		m := f.members[d.ID]
		return m == nil || &m.Spec != d.Spec
	})
	if len(diffs) == 0 {
		return nil
	}
	return f.writer.Diffs(diffs)
}
