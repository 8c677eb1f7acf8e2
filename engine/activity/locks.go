package activity

import (
	"cmp"
	"slices"

	"github.com/eddydb/eddy/engine/advisory"
	"github.com/eddydb/eddy/sql/functions"
	"github.com/eddydb/eddy/storage"
	"github.com/eddydb/eddy/storage/lock"
)

// Locks implements functions.Backends.
func (s Backends) Locks() (list []functions.LockStatus) {
	r := s.Registry
	sessions := r.bySession()
	isListed := func(name string) bool { return advisory.IsResource(name) || storage.IsObjectLock(name) }
	for _, status := range r.store.Locks().Statuses(isListed) {
		l := functions.LockStatus{Mode: status.Mode.String(), Granted: status.Granted}
		if p := sessions[status.Session]; p != nil {
			l.ProcessID = p.ID
			l.Database = p.Database
		}
		switch {
		case advisory.IsResource(status.Name):
			l.Database, l.Advisory = advisory.Parse(status.Name)
		case storage.IsObjectLock(status.Name):
			l.Object = storage.LockedObject(status.Name)
		}
		list = append(list, l)
	}
	slices.SortFunc(list, func(a, b functions.LockStatus) int {
		return cmp.Or(cmp.Compare(a.ProcessID, b.ProcessID), cmp.Compare(a.Object, b.Object), cmp.Compare(a.Mode, b.Mode))
	})
	return list
}

func (r *Registry) bySession() map[*lock.Owner]*Process {
	sessions := map[*lock.Owner]*Process{}
	for _, p := range r.all() {
		sessions[p.LockOwner] = p
	}
	return sessions
}
