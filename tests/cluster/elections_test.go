//go:build full

package cluster

import (
	"strings"
	"testing"

	"github.com/eddydb/eddy/tests/harness"
)

// A machine that stalls a node for 750 ms brings about an election that no test has planned. So a test that is
// not about elections uses startWithOneVoter, and one that is does its long work through a leaderConn.

// startWithOneVoter is startCluster with followers that are non-voters, so that the leader stays.
func startWithOneVoter(t *testing.T, flags ...string) (leader, second, third *node) {
	t.Parallel()
	return newCluster(t).startWithOneVoter(flags...)
}

func (c *cluster) startWithOneVoter(flags ...string) (leader, second, third *node) {
	leader = c.nodes[0]
	second = c.nodes[1]
	third = c.nodes[2]
	c.flags = append([]string{"--join", leader.proxy.Addr().String()}, flags...)
	second.nonVoter = true
	third.nonVoter = true
	for _, n := range c.nodes {
		n.start()
	}
	return c.settle()
}

// leaderConn follows the lead among some nodes.
type leaderConn struct {
	among []*node
	conn  *harness.Conn // may be nil
}

// try returns the answer of a node that has led from the statement's start to its end. Like any client of a
// cluster, it goes to the new leader when it is told that the lead has moved, so the statement must be safe to repeat.
func (l *leaderConn) try(sql string, args ...any) (err error) {
	c := l.among[0].cluster
	c.t.Helper()
	c.await("a leader to run "+sql, func() bool {
		if l.conn == nil {
			l.conn = leaderAmong(l.among...).connect()
		}
		_, err = l.conn.Try(sql, args...)
		switch harness.SQLState(err) {
		case "", "25006", "40001", "08007", "57P01", "57P03":
			if err != nil {
				l.conn = nil
			}
		}
		return l.conn != nil
	})
	return err
}

func (l *leaderConn) exec(sql string, args ...any) {
	t := l.among[0].t
	t.Helper()
	if err := l.try(sql, args...); err != nil {
		t.Fatalf("%s: %v", sql, err)
	}
}

func TestAForwardedRequestOutlastsMissedHeartbeats(t *testing.T) {
	leader, second, _ := startWithOneVoter(t)
	db := leader.connect()
	db.MustExec("BEGIN; CREATE TABLE t (id int); SUBSCRIBE (name = 'wanted') TABLE t")
	forwarded := second.connect().StartBlocked("SUBSCRIBE (name = 'wanted') SELECT 1")

	const lost = "the cluster has no leader"
	before := strings.Count(second.log(), lost)
	second.cutOff.Store(true)
	second.await("the follower to miss its leader", func() bool { return strings.Count(second.log(), lost) > before })
	second.cutOff.Store(false)
	db.MustExec("ROLLBACK")
	if _, err := forwarded.Wait(); err != nil {
		t.Error(err)
	}
	db.ExpectRows("SELECT node FROM eddy.subscriptions", second.id)
}
