package lock

import (
	"context"
	"errors"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/eddydb/eddy/sql/sqlerr"
)

var allModes = []Mode{AccessShare, RowShare, RowExclusive, ShareUpdateExclusive, Share, ShareRowExclusive, Exclusive, AccessExclusive}

// scene runs requests one at a time, each until it is answered or blocked.
type scene struct {
	*testing.T
	Manager
	owners  [4]Owner
	answers [4]chan error
}

func play(t *testing.T, script func(*scene)) {
	synctest.Test(t, func(t *testing.T) { script(&scene{T: t}) })
}

func (s *scene) ask(owner int, name string, mode Mode) context.CancelFunc {
	ctx, cancel := context.WithCancel(s.Context())
	answer := make(chan error, 1)
	s.answers[owner] = answer
	go func() { answer <- s.Acquire(ctx, &s.owners[owner], []byte(name), mode) }()
	synctest.Wait()
	return cancel
}

func (s *scene) release(owner int) { s.ReleaseTo(&s.owners[owner], 0) }

// expect checks the state of the first owners' latest requests.
func (s *scene) expect(want string) {
	s.Helper()
	synctest.Wait()
	var states []string
	for _, answer := range s.answers[:len(strings.Fields(want))] {
		state := "waits"
		if len(answer) > 0 {
			err := <-answer
			answer <- err
			switch {
			case err == nil:
				state = "got"
			case errors.Is(err, context.Canceled):
				state = "cancelled"
			default:
				state = string(sqlerr.From(err).Code)
			}
		}
		states = append(states, state)
	}
	if got := strings.Join(states, " "); got != want {
		s.Fatalf("got %q, want %q", got, want)
	}
}

func TestConflictsAreMutual(t *testing.T) {
	for _, a := range allModes {
		for _, b := range allModes {
			if (a.conflicts()&b == 0) != (b.conflicts()&a == 0) {
				t.Errorf("modes %08b and %08b conflict in one direction only", a, b)
			}
		}
	}
}

func TestAHolderPassesOnlyThoseWhoWaitForIt(t *testing.T) {
	play(t, func(s *scene) {
		s.ask(0, "a", AccessShare)
		s.ask(1, "a", RowExclusive)
		s.ask(2, "a", Share)
		s.ask(3, "a", AccessExclusive)
		s.ask(0, "a", RowExclusive)
		s.expect("waits got waits waits")
		s.release(1)
		s.expect("waits got got waits")
		s.release(2)
		s.expect("got got got waits")
		s.release(0)
	})
}

func TestGrantsFollowArrival(t *testing.T) {
	play(t, func(s *scene) {
		s.ask(0, "a", AccessShare)
		s.ask(1, "a", AccessExclusive)
		s.ask(2, "a", AccessShare)
		s.ask(3, "a", AccessExclusive)
		s.expect("got waits waits waits")
		s.release(0)
		s.expect("got got waits waits")
		s.release(1)
		s.expect("got got got waits")
		s.release(2)
		s.expect("got got got got")
	})
}

func TestHolderUpgradesAheadOfTheQueue(t *testing.T) {
	play(t, func(s *scene) {
		s.ask(0, "a", AccessShare)
		s.ask(1, "a", AccessExclusive)
		s.ask(0, "a", AccessExclusive)
		s.expect("got waits")
	})
}

func TestDeadlockFailsTheRequestThatClosesTheCycle(t *testing.T) {
	play(t, func(s *scene) {
		for owner, name := range []string{"a", "b", "c"} {
			s.ask(owner, name, AccessExclusive)
		}
		for owner, name := range []string{"b", "c", "a"} {
			s.ask(owner, name, AccessExclusive)
		}
		s.expect("waits waits 40P01")
		s.release(2)
		s.expect("waits got")
	})
	play(t, func(s *scene) {
		s.ask(0, "a", RowExclusive)
		s.ask(1, "a", RowExclusive)
		s.ask(0, "a", AccessExclusive)
		s.ask(1, "a", AccessExclusive)
		s.expect("waits 40P01")
		s.release(1)
		s.expect("got")
	})
}

func TestCycleThroughAQueueIsNoDeadlock(t *testing.T) {
	play(t, func(s *scene) {
		s.ask(0, "a", AccessShare)
		s.ask(2, "b", AccessExclusive)
		s.ask(1, "a", AccessExclusive)
		s.ask(2, "a", AccessShare)
		s.expect("got waits waits")
		s.ask(0, "b", AccessExclusive)
		s.expect("waits waits got")
	})
}

func TestWaiterThatGivesUpUnblocksThoseBehind(t *testing.T) {
	play(t, func(s *scene) {
		s.owners[1].Timeout = time.Second
		s.ask(0, "a", AccessShare)
		s.ask(1, "a", AccessExclusive)
		cancel := s.ask(2, "a", AccessExclusive)
		s.ask(3, "a", AccessShare)
		time.Sleep(time.Second - time.Nanosecond)
		s.expect("got waits waits waits")
		time.Sleep(time.Nanosecond)
		s.expect("got 55P03 waits waits")
		cancel()
		s.expect("got 55P03 cancelled got")
	})
}

func TestReleaseToKeepsEarlierLocks(t *testing.T) {
	play(t, func(s *scene) {
		s.ask(0, "a", RowExclusive)
		mark := s.owners[0].Held()
		s.ask(0, "a", RowExclusive)
		s.ask(0, "a", AccessExclusive)
		s.ask(0, "b", AccessExclusive)
		s.ask(1, "a", AccessShare)
		s.ask(2, "b", AccessExclusive)
		s.ask(3, "a", ShareRowExclusive)
		s.expect("got waits waits waits")
		s.ReleaseTo(&s.owners[0], mark)
		s.expect("got got got waits")
		if !s.Holds(&s.owners[0], []byte("a"), RowExclusive) || s.Holds(&s.owners[0], []byte("a"), AccessExclusive) {
			s.Error("only the mode taken before the mark must remain")
		}
	})
}

// A missed deadlock or a lost wake-up blocks the bubble, which fails the test.
func TestRandomTransactionsAllFinish(t *testing.T) {
	play(t, func(s *scene) {
		var group sync.WaitGroup
		for seed := range uint64(8) {
			group.Go(func() {
				random := rand.New(rand.NewPCG(seed, 0))
				var owner Owner
				for range 1000 {
					name, mode := []byte{byte(random.IntN(4))}, allModes[random.IntN(len(allModes))]
					err := s.Acquire(s.Context(), &owner, name, mode)
					if err == nil {
						s.checkHeld(&owner, string(name), mode)
					} else if !sqlerr.Is(err, sqlerr.DeadlockDetected) {
						s.Error(err)
					}
					time.Sleep(time.Duration(random.IntN(1000)))
					if err != nil || random.IntN(3) == 0 {
						s.ReleaseTo(&owner, random.IntN(owner.Held()+1)/2)
					}
				}
				s.ReleaseTo(&owner, 0)
			})
		}
		group.Wait()
		if len(s.resources) != 0 {
			s.Errorf("%d resources are left", len(s.resources))
		}
	})
}

func (s *scene) checkHeld(owner *Owner, name string, mode Mode) {
	s.mu.Lock()
	defer s.mu.Unlock()
	r := s.resources[name]
	if r.modesOf(owner)&mode == 0 || slices.ContainsFunc(r.holders, func(h holder) bool { return h.blocks(owner, mode) }) {
		s.Errorf("mode %d was granted with holders %v", mode, r.holders)
	}
}
