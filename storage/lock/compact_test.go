package lock

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/eddydb/eddy/sql/memory"
	"github.com/eddydb/eddy/sql/sqlerr"
)

// The same requests go to owners whose locks soon become compact, and to owners whose locks never do.
func TestCompactLocksAgreeWithOrdinaryOnes(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 0))
	pool := memory.NewBudget(1 << 20)
	var compact, ordinary Manager
	var a, b [3]Owner
	for i := range a {
		a[i].Memory = pool.Account()
		b[i].anyOrder = true
	}
	most := 0
	for step := range 50_000 {
		i := random.IntN(len(a))
		name := fmt.Append(nil, random.IntN(4000))
		mode := allModes[random.IntN(len(allModes))]
		if random.IntN(1500) == 0 {
			keep := random.IntN(a[i].Held()+1) * random.IntN(2)
			compact.ReleaseTo(&a[i], keep)
			ordinary.ReleaseTo(&b[i], keep)
		}
		if compact.Holds(&a[i], name, mode) != ordinary.Holds(&b[i], name, mode) ||
			compact.TryAcquire(&a[i], name, mode) != ordinary.TryAcquire(&b[i], name, mode) || a[i].Held() != b[i].Held() {
			t.Fatalf("step %d: they differ on %s in mode %08b", step, name, mode)
		}
		most = max(most, a[i].compact.len())
	}
	if most < 2*entriesPerChunk {
		t.Errorf("at most %d locks were compact", most)
	}
	for i := range a {
		compact.ReleaseTo(&a[i], 0)
	}
	if len(compact.resources) != 0 || len(compact.compactOwners) != 0 {
		t.Errorf("%d resources and %d sets are left", len(compact.resources), len(compact.compactOwners))
	}
}

func TestCompactLocksAreWaitedForAndDeadlock(t *testing.T) {
	play(t, func(s *scene) {
		pool := memory.NewBudget(1 << 20)
		for i := range 2 {
			s.owners[i].Memory = pool.Account()
			for n := range 100 {
				s.ask(i, fmt.Sprint(i, "/", n), ForUpdate)
			}
		}
		s.ask(1, "0/99", ForUpdate)
		s.ask(2, "0/98", ForShare)
		s.ask(3, "0/100", ForUpdate)
		s.ask(0, "1/99", ForUpdate)
		s.expect("40P01 waits waits got")
		s.ReleaseTo(&s.owners[0], 99)
		s.expect("40P01 got waits got")
		s.ask(3, "0/99", ForUpdate)
		s.release(0)
		s.expect("40P01 got got waits")
		s.release(1)
		s.expect("40P01 got got got")
		if pool.Used() != 0 {
			s.Errorf("%d bytes are still counted", pool.Used())
		}
	})
}

func TestLocksDrawFromTheBudget(t *testing.T) {
	const budget = 1 << 20
	m := &Manager{Memory: memory.NewBudget(budget)}
	owner := &Owner{Memory: m.Memory.Account()}
	var err error
	for n := 0; err == nil; n++ {
		err = m.Acquire(t.Context(), owner, fmt.Appendf(nil, "%0100d", n), ForUpdate)
	}
	if !sqlerr.Is(err, sqlerr.OutOfMemory) || owner.Held() < budget/32 {
		t.Errorf("after %d locks: %v", owner.Held(), err)
	}
	m.ReleaseTo(owner, 0)

	session := m.NewHolder(nil)
	err = nil
	for n := 0; err == nil; n++ {
		_, err = session.Acquire(t.Context(), Request{Lock: Lock{fmt.Sprint(n), Exclusive}})
	}
	session.ReleaseAll()
	if !sqlerr.Is(err, sqlerr.OutOfMemory) || m.Memory.Used() != 0 {
		t.Errorf("got %v, and %d bytes are still counted", err, m.Memory.Used())
	}
}
