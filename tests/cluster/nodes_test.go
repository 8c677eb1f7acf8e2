//go:build full

package cluster

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/eddydb/eddy/tests/harness"
)

func TestMain(m *testing.M) { harness.Main(m) }

// cluster is processes that reach each other only through proxies.
type cluster struct {
	t *testing.T
	// flags are given to every node, beside its own.
	flags []string

	mu    sync.Mutex
	nodes []*node
}

type node struct {
	*cluster
	id, dir     string
	proxy       *proxy
	program     atomic.Pointer[harness.Program] // the latest
	raftAddress atomic.Pointer[string]
	cutOff      atomic.Bool
	nonVoter    bool
	earlierLogs string
}

// newCluster prepares three nodes that will be told to join each other.
func newCluster(t *testing.T, flags ...string) *cluster {
	c := &cluster{t: t}
	t.Cleanup(func() {
		for _, n := range c.nodes {
			n.cutOff.Store(false)
			n.kill()
			if t.Failed() || strings.Contains(n.log(), "DATA RACE") {
				t.Errorf("the log of %s:\n%s", n.id, n.log())
			}
		}
		for _, n := range c.nodes {
			_ = n.proxy.Close()
			n.proxy.copying.Wait()
		}
	})
	join := []string{c.add().proxy.Addr().String(), c.add().proxy.Addr().String(), c.add().proxy.Addr().String()}
	c.flags = append([]string{"--join", strings.Join(join, ",")}, flags...)
	return c
}

// startCluster returns the leader and the followers of a cluster that has formed.
func startCluster(t *testing.T, flags ...string) (leader, second, third *node) {
	t.Parallel()
	c := newCluster(t, flags...)
	for _, n := range c.nodes {
		n.start()
	}
	return c.settle()
}

func (c *cluster) add() *node {
	c.mu.Lock()
	defer c.mu.Unlock()
	n := &node{cluster: c, id: fmt.Sprintf("node-%d", len(c.nodes)+1), dir: filepath.Join(c.t.TempDir(), "data")}
	n.raftAddress.Store(new(""))
	n.proxy = startProxy(n)
	c.nodes = append(c.nodes, n)
	return n
}

func (c *cluster) all() []*node {
	c.mu.Lock()
	defer c.mu.Unlock()
	return slices.Clone(c.nodes)
}

var raftPort = regexp.MustCompile(`raft=(\S+)`)

func (n *node) tryToStart(flags ...string) error {
	own := []string{"--node-id", n.id, "--raft", "127.0.0.1:0", "--raft-advertise", n.proxy.Addr().String(), "--memory", "64MB"}
	if n.nonVoter {
		own = append(own, "--non-voter")
	}
	program, err := harness.Serve(harness.Binary(n.t), n.dir, slices.Concat(own, n.flags, flags)...)
	if err == nil {
		n.earlierLogs = n.log()
		n.program.Store(program)
		n.raftAddress.Store(&raftPort.FindStringSubmatch(program.Log())[1])
	}
	return err
}

func (n *node) start(flags ...string) {
	n.t.Helper()
	n.check(n.tryToStart(flags...))
}

func (c *cluster) check(err error) {
	c.t.Helper()
	if err != nil {
		c.t.Fatal(err)
	}
}

func (n *node) log() string {
	if program := n.program.Load(); program != nil {
		return n.earlierLogs + program.Log()
	}
	return ""
}

func (n *node) kill() {
	n.raftAddress.Store(new("")) // whose port another program may take
	if program := n.program.Load(); program != nil {
		program.Kill()
	}
}

func (n *node) stop() {
	n.check(n.program.Load().Stop())
	n.raftAddress.Store(new(""))
}

// isDown reports whether the node has been killed or stopped. Its ports may then be those of another test's nodes.
func (n *node) isDown() bool { return *n.raftAddress.Load() == "" }

func (n *node) pause()  { n.check(n.program.Load().Signal(syscall.SIGSTOP)) }
func (n *node) resume() { n.check(n.program.Load().Signal(syscall.SIGCONT)) }

func (n *node) wipe() {
	n.kill()
	n.check(os.RemoveAll(n.dir))
}

func (n *node) connect() *harness.Conn { return n.program.Load().Connect(n.t) }

// ask returns one value from a new connection, or else what went wrong.
func (n *node) ask(sql string) (value string) {
	if n.isDown() {
		return "down"
	}
	ctx, cancel := context.WithTimeout(n.t.Context(), 30*time.Second)
	defer cancel()
	conn, err := pgx.Connect(ctx, n.program.Load().URL())
	if err == nil {
		defer conn.Close(ctx)
		err = conn.QueryRow(ctx, sql).Scan(&value)
	}
	if err != nil {
		return err.Error()
	}
	return value
}

func (c *cluster) await(what string, holds func() bool) {
	c.t.Helper()
	for deadline := time.Now().Add(harness.Patience); !holds(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			c.t.Fatalf("waited in vain for %s", what)
		}
	}
}

func (n *node) awaitLog(text string) {
	n.t.Helper()
	n.await(n.id+" to log "+text, func() bool { return strings.Contains(n.log(), text) })
}

func (n *node) leads() bool { return n.ask("SHOW transaction_read_only") == "off" }

// leaderAmong waits until one of some nodes leads.
func leaderAmong(nodes ...*node) *node {
	found := -1
	nodes[0].t.Helper()
	nodes[0].await("a leader", func() bool {
		found = slices.IndexFunc(nodes, (*node).leads)
		return found >= 0
	})
	return nodes[found]
}

// settle waits until the first three nodes serve reads, and have their votes if they are to.
func (c *cluster) settle() (leader, second, third *node) {
	c.t.Helper()
	first := c.all()[:3]
	var want []string
	for _, n := range first {
		want = append(want, fmt.Sprintf("%s %t", n.id, n.nonVoter))
	}
	const members = `SELECT string_agg(id || ' ' || (role = 'non-voter'), ',' ORDER BY id)
		FROM eddy.nodes WHERE reachable AND id <= 'node-3'`
	for _, n := range first {
		c.await(n.id+" to settle", func() bool {
			// In this order, as a node that has yet to catch up may list the vote that it had before it was wiped.
			return n.ask("SELECT 'current'") == "current" && n.ask(members) == strings.Join(want, ",")
		})
	}
	leader = leaderAmong(first...)
	first = slices.DeleteFunc(first, func(n *node) bool { return n == leader })
	return leader, first[0], first[1]
}
