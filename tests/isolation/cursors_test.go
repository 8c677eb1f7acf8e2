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

func TestCurrentOfFollowsItsRow(t *testing.T) {
	withPair(t, func(t *testing.T, a, _ *harness.Conn) {
		const touch = "UPDATE t SET n = n + 1 WHERE CURRENT OF c RETURNING id, n"
		for _, locking := range []string{"", " FOR UPDATE"} {
			a.MustExec("BEGIN; DECLARE c CURSOR FOR SELECT * FROM t WHERE n = 10" + locking + "; FETCH c")
			a.MustExec("UPDATE t SET id = 5 WHERE CURRENT OF c; UPDATE t SET id = 1 WHERE id = 2")
			a.ExpectRows(touch, "5|11")
			a.MustExec("SAVEPOINT s; DELETE FROM t WHERE id = 5; INSERT INTO t VALUES (5, 0)")
			a.ExpectRows(touch)
			a.MustExec("ROLLBACK TO s; UPDATE t SET id = id + 10")
			a.ExpectRows(touch, "15|12")
			a.MustExec("ROLLBACK")
		}
	})
}

func TestCurrentOfFailsOnARowThatAnotherHasMoved(t *testing.T) {
	server := harness.StartEddy(t)
	a, b := server.Connect(t), server.Connect(t)
	a.MustExec(createTable)
	a.MustExec("BEGIN; DECLARE c CURSOR FOR SELECT id FROM t ORDER BY id; FETCH c")
	b.MustExec("UPDATE t SET id = id - 1")
	a.ExpectError(serializationFailure, "DELETE FROM t WHERE CURRENT OF c")
}
