package lock

import (
	"context"
	"slices"
	"time"
)

// Lock is a resource in one mode.
type Lock struct {
	Name string
	Mode Mode
}

// Request asks for a lock.
type Request struct {
	Lock
	// Wait is set if the request is to queue, for at most Timeout if that is not zero.
	Wait    bool
	Timeout time.Duration
}

// Holder takes locks that it releases one by one, in any order, as a session does with
// advisory locks. One goroutine uses it at a time.
type Holder struct {
	manager *Manager
	owner   Owner
}

// NewHolder returns a holder that counts as part of session, unless that is nil.
func (m *Manager) NewHolder(session *Owner) *Holder {
	return &Holder{manager: m, owner: Owner{Session: session, Memory: m.Memory.Account(), anyOrder: true}}
}

// Acquire reports whether it got the lock.
func (h *Holder) Acquire(ctx context.Context, request Request) (bool, error) {
	defer h.owner.returnMemory() // what was reserved for a lock that it has not got
	if err := h.owner.CheckRoom(); err != nil {
		return false, err
	}
	if !request.Wait {
		return h.manager.TryAcquire(&h.owner, []byte(request.Name), request.Mode), nil
	}
	h.owner.Timeout = request.Timeout
	err := h.manager.Acquire(ctx, &h.owner, []byte(request.Name), request.Mode)
	return err == nil, err
}

// Release releases those of some locks that are held.
func (h *Holder) Release(locks ...Lock) {
	wanted := make(map[Lock]bool, len(locks))
	for _, l := range locks {
		wanted[l] = true
	}
	// Swap them to the end of what is held, from where ReleaseTo takes them.
	held := h.owner.held
	keep := len(held)
	for i, g := range slices.Backward(held) {
		if len(held)-keep == len(wanted) {
			break
		}
		if wanted[Lock{g.resource.name, g.mode}] {
			keep--
			held[i] = held[keep]
			held[keep] = g
		}
	}
	h.manager.ReleaseTo(&h.owner, keep)
}

// ReleaseAll releases every lock.
func (h *Holder) ReleaseAll() { h.manager.ReleaseTo(&h.owner, 0) }
