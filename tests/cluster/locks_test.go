//go:build full

package cluster

import (
	"context"
	"fmt"
	"sync"
	"testing"

	"github.com/eddydb/eddy/tests/harness"
)

// startWaiting starts a statement on a node, and returns once that waits for an advisory lock.
func (n *node) startWaiting(c *harness.Conn, sql string) *harness.Pending {
	pid := c.Value("SELECT pg_backend_pid()")
	pending := c.Start(sql)
	n.connect().AwaitRows("SELECT wait_event FROM pg_stat_activity WHERE pid = "+pid, "advisory")
	return pending
}

// awaitEnd waits, without sending anything, for the server to end a connection. It returns the error's code.
func awaitEnd(t *testing.T, c *harness.Conn) string {
	ctx, cancel := context.WithTimeout(t.Context(), harness.Patience)
	defer cancel()
	_, err := c.WaitForNotification(ctx)
	return harness.SQLState(err)
}

func TestAdvisoryLocksHaveOneHolder(t *testing.T) {
	leader, second, third := startWithOneVoter(t)
	a, b, c := leader.connect(), second.connect(), third.connect()
	for _, holder := range []*harness.Conn{a, b} {
		holder.MustExec(`SELECT pg_advisory_lock(1), pg_advisory_lock(1), pg_advisory_lock_shared(2);
			BEGIN; SELECT pg_advisory_xact_lock(3); SAVEPOINT s; SELECT pg_advisory_xact_lock(4)`)
		const tryAll = `SELECT pg_try_advisory_xact_lock(1), pg_try_advisory_xact_lock(2), pg_try_advisory_xact_lock_shared(2),
			pg_try_advisory_xact_lock(3), pg_try_advisory_xact_lock(4)`
		c.ExpectRows(tryAll, "f|f|t|f|f")
		holder.MustExec("ROLLBACK TO s; SELECT pg_advisory_unlock(1)")
		leader.connect().ExpectRows(tryAll, "f|f|t|f|t")
		holder.MustExec("COMMIT")
		c.ExpectRows(tryAll, "f|f|t|t|t")
		holder.MustExec("SELECT pg_advisory_unlock_all()")
		c.ExpectRows(tryAll, "t|t|t|t|t")
	}

	b.MustExec("SELECT pg_advisory_lock(1)")
	c.MustExec("SELECT pg_advisory_lock(2)")
	c.ExpectError("55P03", "SET lock_timeout = 10; SELECT pg_advisory_lock(1)")
	c.ExpectError("57014", "SET statement_timeout = 50; SELECT pg_advisory_lock(1)")
	b.MustExec("SELECT pg_advisory_unlock(1)")
	a.ExpectRows("SELECT pg_try_advisory_lock(1), pg_try_advisory_lock(2)", "t|f")

	waiter := leader.startWaiting(a, "SELECT pg_advisory_lock(2)")
	c.ExpectError("40P01", "SELECT pg_advisory_lock(1)")
	c.Disconnect()
	waiter.ExpectTag("SELECT 1")
}

func TestAnAdvisoryLockGuardsWhatIsWrittenUnderIt(t *testing.T) {
	const rounds = 20
	leader, second, third := startWithOneVoter(t)
	db := leader.connect()
	db.MustExec("CREATE TABLE counter AS SELECT 0 AS n")
	var workers sync.WaitGroup
	for _, n := range []*node{leader, second, third} {
		locker, writer := n.connect(), leader.connect()
		increment := func() error {
			if _, err := locker.Try("SELECT pg_advisory_lock(1)"); err != nil {
				return err
			}
			read, err := locker.TryRows("SELECT n FROM counter")
			if err != nil {
				return err
			}
			if _, err := writer.Try("UPDATE counter SET n = 1 + " + read[0][0]); err != nil {
				return err
			}
			_, err = locker.Try("SELECT pg_advisory_unlock(1)")
			return err
		}
		workers.Go(func() {
			for range rounds {
				if err := increment(); err != nil {
					t.Error(err)
					return
				}
			}
		})
	}
	workers.Wait()
	db.ExpectRows("TABLE counter", fmt.Sprint(3*rounds))
}

func TestAHolderIsEndedBeforeAnotherGetsItsLock(t *testing.T) {
	for name, choose := range map[string]func(leader, follower *node) (holder, cutOff *node){
		"a leader that is cut off":          func(leader, _ *node) (*node, *node) { return leader, leader },
		"a follower that is cut off":        func(_, follower *node) (*node, *node) { return follower, follower },
		"a follower that gets a new leader": func(leader, follower *node) (*node, *node) { return follower, leader },
	} {
		t.Run(name, func(t *testing.T) {
			leader, second, third := startCluster(t)
			home, cutOff := choose(leader, second)
			holder, watcher := home.connect(), home.connect()
			holder.MustExec("SELECT pg_advisory_lock(1)")
			waiter := third.startWaiting(third.connect(), "SELECT pg_advisory_lock(1)")
			cutOff.cutOff.Store(true)
			waiter.ExpectTag("SELECT 1")
			watcher.ExpectRows("SELECT count(*) > 0 FROM eddy.nodes", "t") // only the holder is ended
			holder.ExpectError("57P01", "SHOW TimeZone")
		})
	}
}

func TestOnlyADeadNodesLocksRunOut(t *testing.T) {
	leader, second, third := startWithOneVoter(t)
	second.connect().MustExec("SELECT pg_advisory_lock(1)")
	third.connect().MustExec("SELECT pg_advisory_lock(2)")
	second.kill()
	leader.connect().ExpectRows("SELECT pg_advisory_lock(1), pg_try_advisory_lock(2)", "|f") // which has outlasted a lease
}

func TestAnIdleHolderHearsOfItsLoss(t *testing.T) {
	leader, second, third := startCluster(t)
	holders := []*harness.Conn{leader.connect(), third.connect()}
	for key, c := range holders {
		c.MustExec("SELECT pg_advisory_lock($1)", key)
	}
	second.kill()
	leader.cutOff.Store(true)
	for _, c := range holders {
		if code := awaitEnd(t, c); code != "57P01" {
			t.Errorf("the holder got SQLSTATE %q, want 57P01", code)
		}
	}
}
