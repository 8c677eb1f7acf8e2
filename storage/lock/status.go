package lock

// Status is a lock that a session holds or waits for.
type Status struct {
	Lock
	// Session is the owner's Session, or else the owner.
	Session *Owner
	Granted bool
}

// Statuses lists all waits, and the locks that are held on the resources that wanted accepts.
// It lacks those that are only in a compactSet, whose names are not kept.
func (m *Manager) Statuses(wanted func(name string) bool) (list []Status) {
	m.mu.Lock()
	defer m.mu.Unlock()
	for name, r := range m.resources {
		for _, w := range r.queue {
			list = append(list, Status{Lock: Lock{name, w.mode}, Session: w.owner.group()})
		}
		if !wanted(name) {
			continue
		}
		for _, h := range r.holders {
			for mode := range h.modes.each {
				list = append(list, Status{Lock: Lock{name, mode}, Session: h.owner.group(), Granted: true})
			}
		}
	}
	return list
}
