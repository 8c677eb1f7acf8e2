package lock

import "slices"

// resource is a name that is locked or waited for.
type resource struct {
	name    string
	holders []holder
	queue   []*waiter
}

type holder struct {
	owner *Owner
	modes Mode
	// compact is those of modes that are recorded in the owner's compactSet.
	compact Mode
}

type grant struct {
	resource *resource
	mode     Mode
}

type waiter struct {
	grant
	owner *Owner
	// jumpsQueue lets the waiter pass the queue, where waiting its turn would deadlock.
	jumpsQueue bool
	granted    chan struct{}
}

// tryGrant grants a mode that conflicts with no holder and with no waiter ahead of the owner's place.
func (r *resource) tryGrant(owner *Owner, mode Mode) bool {
	if r.modesOf(owner)&mode != 0 {
		return true
	}
	if r.conflictsWithHolder(owner, mode) {
		return false
	}
	for _, w := range r.queue[:r.queuePosition(owner)] {
		if w.mode&mode.conflicts() != 0 {
			return false
		}
	}
	r.grantTo(owner, mode)
	return true
}

// queuePosition returns where an owner joins the queue: ahead of the first who waits for it, or else at the end.
func (r *resource) queuePosition(owner *Owner) int {
	if len(r.queue) == 0 {
		return 0
	}
	var held Mode
	for _, h := range r.holders {
		if h.owner.group() == owner.group() {
			held |= h.modes
		}
	}
	for i := 0; held != 0 && i < len(r.queue); i++ {
		if held&r.queue[i].mode.conflicts() != 0 {
			return i
		}
	}
	return len(r.queue)
}

// wake grants each waiter that conflicts with no holder and no earlier waiter.
func (r *resource) wake() {
	var ahead Mode
	r.queue = slices.DeleteFunc(r.queue, func(w *waiter) bool {
		if !w.jumpsQueue && ahead&w.mode.conflicts() != 0 || r.conflictsWithHolder(w.owner, w.mode) {
			ahead |= w.mode
			return false
		}
		r.grantTo(w.owner, w.mode)
		w.owner.group().waiting = nil
		close(w.granted)
		return true
	})
}

func (r *resource) indexOf(owner *Owner) int {
	return slices.IndexFunc(r.holders, func(h holder) bool { return h.owner == owner })
}

func (r *resource) modesOf(owner *Owner) Mode {
	if i := r.indexOf(owner); i >= 0 {
		return r.holders[i].modes
	}
	return 0
}

func (r *resource) conflictsWithHolder(owner *Owner, mode Mode) bool {
	return slices.ContainsFunc(r.holders, func(h holder) bool { return h.blocks(owner, mode) })
}

func (h holder) blocks(owner *Owner, mode Mode) bool {
	return h.owner.group() != owner.group() && h.modes&mode.conflicts() != 0
}

func (r *resource) grantTo(owner *Owner, mode Mode) {
	i := r.indexOf(owner)
	if i < 0 {
		i = len(r.holders)
		r.holders = append(r.holders, holder{owner: owner})
	}
	h := &r.holders[i]
	h.modes |= mode
	if owner.compact == nil {
		owner.held = append(owner.held, grant{r, mode})
		owner.heldBytes += grantOverhead + len(r.name)
		return
	}
	hash := hashName(r.name)
	owner.compact.push(hash, mode)
	if h.compact == 0 {
		owner.compact.link(hash, r)
	}
	h.compact |= mode
}

// revoke takes modes from a holder.
func (r *resource) revoke(owner *Owner, modes Mode) {
	i := r.indexOf(owner)
	h := &r.holders[i]
	if h.compact != 0 && h.compact&^modes == 0 {
		owner.compact.unlink(r)
	}
	h.modes &^= modes
	h.compact &^= modes
	if h.modes == 0 {
		r.holders = slices.Delete(r.holders, i, i+1)
	}
}

// isNeeded reports whether the resource records anything that the compact sets do not.
func (r *resource) isNeeded() bool {
	return len(r.queue) > 0 || slices.ContainsFunc(r.holders, func(h holder) bool { return h.modes != h.compact })
}
