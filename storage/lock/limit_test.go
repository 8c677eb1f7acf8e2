package lock

import (
	"testing"

	"github.com/eddydb/eddy/sql/sqlerr"
)

func TestHeldLocksAreLimited(t *testing.T) {
	owner := &Owner{held: make([]grant, MaxHeld-1, MaxHeld)}
	if err := owner.CheckRoom(); err != nil || !new(Manager).TryAcquire(owner, []byte("last"), Exclusive) {
		t.Fatalf("the last lock was refused: %v", err)
	}
	if err := owner.CheckRoom(); !sqlerr.Is(err, sqlerr.OutOfMemory) {
		t.Fatalf("got %v, want 53200", err)
	}
}
