package memory

import (
	"sync"
	"testing"

	"github.com/eddydb/eddy/sql/sqlerr"
)

const budget = 64 << 20

func fill(a *Account) {
	for a.TryGrow(100) {
		continue
	}
}

func TestUsersThatSpillShareAndLeaveRoom(t *testing.T) {
	root := NewBudget(budget)
	accounts := make([]Account, 16)
	for i := range accounts {
		accounts[i] = root.Child("a connection", NoLimit).Account()
		fill(&accounts[i])
		if accounts[i].Used() < root.WorkingSet()-100 {
			t.Fatalf("user %d got %d bytes, less than its working set", i, accounts[i].Used())
		}
	}
	for range 8 { // each spills and fills up again
		for i := range accounts {
			accounts[i].Release()
			fill(&accounts[i])
		}
	}
	for i := range accounts {
		if accounts[i].Used() < 4*root.WorkingSet() {
			t.Errorf("user %d has only %d bytes", i, accounts[i].Used())
		}
	}
	rigid := root.Account()
	if err := rigid.Grow(budget / 6); err != nil {
		t.Error(err)
	}
}

func TestALargeUserFailsBeforeASmallOne(t *testing.T) {
	root := NewBudget(budget)
	large := root.Account()
	var err error
	for err == nil {
		err = large.Grow(1000)
	}
	if !sqlerr.Is(err, sqlerr.OutOfMemory) {
		t.Fatal(err)
	}
	small := root.Account()
	if err := small.Grow(root.WorkingSet()); err != nil {
		t.Error(err)
	}
}

func TestARefusalTakesNothing(t *testing.T) {
	root := NewBudget(budget)
	limited := root.Child("subscriptions", 1000)
	unlimited := root.Child("a connection", NoLimit)
	for _, err := range []error{limited.Grow(1001), limited.Check(1001), unlimited.Grow(budget), unlimited.Check(budget)} {
		if !sqlerr.Is(err, sqlerr.OutOfMemory) {
			t.Errorf("got %v, want 53200", err)
		}
	}
	if err := limited.Grow(1000); err != nil {
		t.Error(err)
	}
	if root.Used() != 1000 || unlimited.Used() != 0 {
		t.Errorf("the root holds %d and the connection %d", root.Used(), unlimited.Used())
	}
}

func TestAllComesBack(t *testing.T) {
	root := NewBudget(budget)
	var users sync.WaitGroup
	for range 8 {
		users.Go(func() {
			a := root.Child("a connection", NoLimit).Account()
			defer a.Release()
			fill(&a)
			a.Shrink(a.Used() / 2)
			a.Record(12345)
			for a.Grow(4321) == nil {
				continue
			}
		})
	}
	users.Wait()
	if root.Used() != 0 {
		t.Errorf("%d bytes are left", root.Used())
	}
}

func TestNoPoolIsNoLimit(t *testing.T) {
	var a Account
	if !a.TryGrow(1<<40) || a.Grow(1<<40) != nil {
		t.Error("refused")
	}
}

func TestOnlyItsOwnLimitRefusesAPriorityPool(t *testing.T) {
	root := NewBudget(budget)
	root.Record(budget)
	a := root.PriorityChild("runs", budget/4).Account()
	if err := a.Grow(budget / 8); err != nil {
		t.Error(err)
	}
	if a.TryGrow(budget / 64) {
		t.Error("a user that can spill is granted more of a full budget")
	}
	if err := a.Grow(budget / 8); !sqlerr.Is(err, sqlerr.OutOfMemory) {
		t.Errorf("got %v, want 53200", err)
	}
	if root.Used() < budget+budget/8 {
		t.Errorf("the root counts %d bytes", root.Used())
	}
}
