package activity

import (
	"slices"

	"github.com/eddydb/eddy/storage/lock"
)

// Blockers returns, in order, the IDs of the processes that keep one from a lock. Any that is not registered, such as a task, is 0.
func (r *Registry) Blockers(id int32) (ids []int32) {
	blocked := r.find(id)
	if blocked == nil {
		return nil
	}
	owners := r.store.Locks().Blockers(blocked.LockOwner)
	if owners == nil {
		return nil
	}
	processOf := map[*lock.Owner]int32{}
	for _, p := range r.all() {
		processOf[p.LockOwner] = p.ID
	}
	for _, owner := range owners {
		ids = append(ids, processOf[owner])
	}
	slices.Sort(ids)
	return slices.Compact(ids)
}
