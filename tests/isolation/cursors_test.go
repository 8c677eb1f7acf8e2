package isolation

import (
	"testing"

	"github.com/eddydb/eddy/tests/harness"
)

func TestACursorLocksOnlyWhatItFetches(t *testing.T) {
	withPair(t, func(_ *testing.T, a, b *harness.Conn) {
		a.MustExec("INSERT INTO t VALUES (3, 30), (4, 40), (5, 50)")
		for _, c := range []*harness.Conn{a, b} {
			c.MustExec("BEGIN; DECLARE jobs CURSOR FOR SELECT id FROM t ORDER BY id FOR UPDATE SKIP LOCKED")
		}
		a.ExpectRows("FETCH jobs", "1")
		b.ExpectRows("FETCH jobs", "2")
		a.MustExec("DELETE FROM t WHERE CURRENT OF jobs; UPDATE t SET n = 0 WHERE id = 4")
		a.ExpectRows("FETCH 2 FROM jobs", "3", "5") // it passes over what it has changed itself
		b.ExpectRows("FETCH ALL FROM jobs")
	})
}

func TestACursorSeesTheNewVersionOfARowThatItLocks(t *testing.T) {
	withPair(t, func(_ *testing.T, a, b *harness.Conn) {
		a.MustExec("BEGIN; DECLARE c CURSOR FOR SELECT n FROM t ORDER BY id FOR UPDATE")
		a.ExpectRows("FETCH c", "10")
		b.MustExec("UPDATE t SET n = 21 WHERE id = 2")
		a.ExpectRows("FETCH c", "21")
	})
}

func TestACursorFailsOnARowThatAnotherHasMoved(t *testing.T) {
	server := harness.StartEddy(t)
	a, b := server.Connect(t), server.Connect(t)
	a.MustExec(createTable)
	a.MustExec("BEGIN; DECLARE c CURSOR FOR SELECT id FROM t FOR UPDATE; INSERT INTO t VALUES (9)")
	b.MustExec("UPDATE t SET id = 3 WHERE id = 1")
	a.ExpectError(serializationFailure, "FETCH c")
}

func TestDeferredSubscriptionsDeadlock(t *testing.T) {
	server := harness.StartEddy(t)
	a, b, watcher := server.Connect(t), server.Connect(t), server.Connect(t)
	a.MustExec(createTable)
	a.MustExec("BEGIN; CREATE TABLE x (); SUBSCRIBE (name = 'one') TABLE x")
	b.MustExec("BEGIN; CREATE TABLE y (); SUBSCRIBE (name = 'two') TABLE y")
	watcher.ExpectError(lockNotAvailable, "SET lock_timeout = 1; SUBSCRIBE (name = 'one') TABLE t")
	first := startWaiting(watcher, a, "SUBSCRIBE (name = 'two') TABLE t")
	b.ExpectError(deadlockDetected, "SUBSCRIBE (name = 'one') TABLE t")
	first.ExpectTag("SUBSCRIBE")
}
