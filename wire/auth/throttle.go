package auth

import (
	"context"
	"hash/maphash"
	"net/netip"
	"slices"
	"sync"
	"time"
)

// An address, and likewise a user's name, gets MaxFailures wrong passwords in any FailureWindow.
const (
	MaxFailures   = 10
	FailureWindow = 500 * time.Millisecond
)

// Throttle slows down the guessing of passwords. Its zero value is ready for use.
//
// A client is told whether its password is right only while it holds a slot in each of its gates. A right
// password frees them at once, and a wrong one after FailureWindow. Both wait alike for their slots: were
// only the refusal delayed, a guesser would take a short silence for it and go on to the next guess.
//
// Nobody is refused, and the queues are first come, first served. A client passes the gate of its address
// and name together before the other two, so its guesses pile up there and not ahead of other people.
//
// A gate exists only while an open connection, or a failure of the last FailureWindow, is at it.
type Throttle struct {
	mu    sync.Mutex
	gates map[gateKey]*gate
}

// gateKey has one field zero for the gate of a whole address or name.
type gateKey struct {
	network netip.Prefix
	user    uint64
}

type gate struct {
	slots chan struct{}
	// clients counts those that hold a slot or wait for one, under the throttle's mutex.
	clients int
}

var userSeed = maphash.MakeSeed()

// Await returns once the client of an attempt may be told whether it has matched. Nothing that
// depends on that may reach the client earlier, or at all if there is an error.
func (t *Throttle) Await(ctx context.Context, a Attempt, matched bool) error {
	if a.Verifier == nil {
		return nil
	}
	network := networkOf(a.from)
	user := maphash.String(userSeed, a.user)
	var held []gateKey
	release := func() {
		for _, key := range slices.Backward(held) {
			t.release(key)
		}
	}
	for _, key := range []gateKey{{network, user}, {network: network}, {user: user}} {
		if err := t.acquire(ctx, key); err != nil {
			release()
			return err
		}
		held = append(held, key)
	}
	if matched {
		release()
	} else {
		time.AfterFunc(FailureWindow, release)
	}
	return nil
}

// networkOf returns the addresses that one host can take: under IPv6, a whole /64.
func networkOf(addr netip.Addr) netip.Prefix {
	addr = addr.Unmap()
	return netip.PrefixFrom(addr, min(addr.BitLen(), 64)).Masked()
}

func (t *Throttle) acquire(ctx context.Context, key gateKey) error {
	g := t.join(key)
	select {
	case g.slots <- struct{}{}:
		return nil
	case <-ctx.Done():
		t.leave(key)
		return context.Cause(ctx)
	}
}

func (t *Throttle) release(key gateKey) { <-t.leave(key).slots }

func (t *Throttle) join(key gateKey) *gate {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.gates == nil {
		t.gates = map[gateKey]*gate{}
	}
	g := t.gates[key]
	if g == nil {
		g = &gate{slots: make(chan struct{}, MaxFailures)}
		t.gates[key] = g
	}
	g.clients++
	return g
}

func (t *Throttle) leave(key gateKey) *gate {
	t.mu.Lock()
	defer t.mu.Unlock()
	g := t.gates[key]
	g.clients--
	if g.clients == 0 {
		delete(t.gates, key)
	}
	return g
}
