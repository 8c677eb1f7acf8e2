//go:build full

package cluster

import (
	"testing"

	"github.com/eddydb/eddy/tests/harness"
)

// A machine that stalls a node for 750 ms brings about an election that no test has planned. So a test that is
// not about elections uses startWithOneVoter, and one that is does its long work through a leaderConn.

// startWithOneVoter is startCluster with followers that are non-voters, so that the leader stays.
func startWithOneVoter(t *testing.T, flags ...string) (leader, second, third *node) {
	t.Parallel()
	c := newCluster(t)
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

// exec runs a statement until a leader acknowledges it, so it must be safe to repeat.
func (l *leaderConn) exec(sql string, args ...any) {
	c := l.among[0].cluster
	c.t.Helper()
	c.await("a leader to run "+sql, func() bool {
		if l.conn == nil {
			l.conn = leaderAmong(l.among...).connect()
		}
		_, err := l.conn.Try(sql, args...)
		switch harness.SQLState(err) {
		case "", "25006", "40001", "08007", "57P01", "57P03":
		default:
			c.t.Fatalf("%s: %v", sql, err)
		}
		if err != nil {
			l.conn = nil
		}
		return err == nil
	})
}
