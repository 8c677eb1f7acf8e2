//go:build full

package cluster

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/eddydb/eddy/tests/harness"
)

func expectText(t *testing.T, got any, want string) {
	t.Helper()
	if err, failed := got.(error); failed {
		got = err.Error()
	}
	if text, _ := got.(string); !strings.Contains(text, want) {
		t.Errorf("got %v, want %q in it", got, want)
	}
}

func TestNodesJoinAndLeave(t *testing.T) {
	leader, _, _ := startCluster(t)
	writer := &leaderConn{among: leader.all()}
	writer.exec("CREATE TABLE IF NOT EXISTS t AS SELECT generate_series(1, 100) n")
	observer := leader.connect()
	observer.AwaitRows("SELECT role, lag, reachable FROM eddy.nodes ORDER BY 1", "follower|0|t", "follower|0|t", "leader|0|t")

	reader := leader.add()
	reader.start("--non-voter")
	reader.await("the non-voter", func() bool { return reader.ask("SELECT sum(n)::text FROM t") == "5050" })
	observer.AwaitRows("SELECT id FROM eddy.nodes WHERE role = 'non-voter'", reader.id)

	leader, second, third := leader.settle()
	writer = &leaderConn{among: []*node{leader, second}}
	third.kill()
	expectText(t, writer.try("DROP NODE $1", second.id), "55000") // which would leave one of two
	writer.exec("DROP NODE IF EXISTS $1", third.id)
	third.start()
	third.awaitLog("has been removed")
	expectText(t, third.ask("SELECT count(*)::text FROM t"), "57P03")

	reader.stop()
	reader.start() // now as a voter
	leader.connect().AwaitRows("SELECT role FROM eddy.nodes ORDER BY 1", "follower", "follower", "leader")
	writer.among = []*node{second, reader, leader}
	writer.exec("DROP NODE IF EXISTS $1", leader.id)
	writer.exec("INSERT INTO t VALUES (0)")
	writer.conn.ExpectRows("SELECT count(*) FROM eddy.nodes", "2")
}

func TestOnlyASuperuserOnTheLeaderDropsANode(t *testing.T) {
	leader, second, third := startWithOneVoter(t)
	db, follower := leader.connect(), second.connect()
	follower.AwaitRows("SELECT id, address, client_address FROM eddy.nodes WHERE role = 'leader'",
		leader.id+"|"+leader.proxy.Addr().String()+"|"+leader.program.Load().Addr)
	db.MustExec("CREATE ROLE plain LOGIN")
	leader.program.Load().As("plain", "").Connect(t).ExpectError("42501", "DROP NODE $1", third.id)
	follower.ExpectError("25006", "DROP NODE $1", third.id)
	db.ExpectError("42704", "DROP NODE 'nobody'")
	db.MustExec("DROP NODE IF EXISTS 'nobody'")
	db.MustExec("DROP NODE $1", third.id)
}

func TestANewNodeCannotTakeTheIDOfASlowOne(t *testing.T) {
	leader, second, _ := startWithOneVoter(t)
	second.pause()
	twin := leader.add()
	twin.start("--node-id", second.id)
	for range 2 { // each waits for the paused node as long as a status may usually take
		leader.connect().AwaitRows("SELECT id FROM eddy.nodes WHERE NOT reachable", second.id)
	}
	second.resume()
	twin.awaitLog("has the ID")
}

func TestANodeAtAnothersAddressDoesNotCountAsIt(t *testing.T) {
	leader, second, third := startCluster(t)
	reader := leader.add()
	reader.start("--non-voter")
	reader.await("the non-voter", func() bool { return reader.ask("SELECT 'current'") == "current" })
	third.kill()
	third.raftAddress.Store(reader.raftAddress.Load())
	writer := &leaderConn{among: []*node{leader, second}}
	writer.exec("CREATE TABLE IF NOT EXISTS t (id int)")
	if leaderAmong(leader, second) == second {
		leader, second = second, leader
	}
	db := leader.connect()
	second.kill()
	if _, err := db.Try("INSERT INTO t VALUES (1)"); err == nil {
		t.Error("one voter of three has acknowledged a commit")
	}
}

func TestAFolderBecomesTheFirstNode(t *testing.T) {
	t.Parallel()
	c := newCluster(t)
	first, second, third := c.nodes[2], c.nodes[0], c.nodes[1]
	fill := func(n *node) {
		single, err := harness.Serve(harness.Binary(t), n.dir)
		c.check(err)
		single.Connect(t).MustExec("CREATE TABLE t (id serial); INSERT INTO t DEFAULT VALUES; SUBSCRIBE TABLE t")
		c.check(single.Stop())
	}
	fill(first)
	fill(second)
	first.start()
	second.start()
	first.awaitLog("cannot reach " + third.proxy.Addr().String())
	third.start()
	third.awaitLog("both have data")
	expectText(t, third.ask("SELECT 'served'"), "57P03")
	second.wipe()
	second.start()
	leader, follower, _ := c.settle()
	leader.connect().ExpectRows("INSERT INTO t DEFAULT VALUES RETURNING id", "2")
	if rows := third.connect().Rows("FETCH SUBSCRIPTION 1"); len(rows) != 1 || rows[0][3] != "[[1],[2]]" {
		t.Errorf("the old subscription gave %q", rows)
	}

	late := c.add()
	fill(late)
	late.start()
	late.awaitLog("has data of its own")

	follower.connect().ExpectRows("SELECT count(*) FROM t", "2") // so that its folder has both
	follower.stop()
	_, err := harness.Serve(harness.Binary(t), follower.dir)
	expectText(t, err, "start it with --raft")
	expectText(t, follower.tryToStart("--node-id", "other"), "the folder is that of node")
	c.check(os.RemoveAll(filepath.Join(follower.dir, "raft")))
	expectText(t, follower.tryToStart(), "is missing")
	alone, err := harness.Serve(harness.Binary(t), follower.dir)
	c.check(err)
	defer alone.Kill()
	alone.Connect(t).ExpectRows("INSERT INTO t VALUES (0) RETURNING (SELECT count(*) FROM t), (SELECT count(*) FROM eddy.nodes)", "2|0")
}

func TestOnlyTheSecretLetsANodeIn(t *testing.T) {
	c := newCluster(t)
	first, friend, stranger := c.nodes[0], c.nodes[1], c.nodes[2]
	c.flags = []string{"--join", first.proxy.Addr().String()}
	expectText(t, first.tryToStart("--raft", "192.0.2.1:5434"), "set EDDY_CLUSTER_SECRET")
	t.Setenv("EDDY_CLUSTER_SECRET", "short")
	expectText(t, first.tryToStart(), "at least 32 characters")
	t.Setenv("EDDY_CLUSTER_SECRET", strings.Repeat("b", 32))
	stranger.start()
	t.Setenv("EDDY_CLUSTER_SECRET", strings.Repeat("a", 32))
	t.Setenv("EDDY_PASSWORD", "sesame")
	first.start()
	t.Setenv("EDDY_PASSWORD", "")
	friend.start()
	stranger.awaitLog("another EDDY_CLUSTER_SECRET")
	friend.await("the password", func() bool {
		answer := friend.ask("SELECT 'trusted'")
		if answer == "trusted" {
			t.Fatal("a node let in a client without the cluster's password")
		}
		return strings.Contains(answer, "28P01")
	})
	db := friend.program.Load().As("postgres", "sesame").Connect(t)
	db.AwaitRows("SELECT id FROM eddy.nodes WHERE role <> 'non-voter'", first.id, friend.id)
}

func TestBadFlags(t *testing.T) {
	t.Parallel()
	for flags, want := range map[string]string{
		"--raft 127.0.0.1:1":                                 "needs a --node-id",
		"--node-id a --raft 1234":                            "--raft takes HOST:PORT",
		"--node-id a --raft 127.0.0.1:0":                     "other nodes cannot dial",
		"--node-id a --raft 127.0.0.1:1 --join a":            "--join takes HOST:PORT",
		"--node-id a --raft 127.0.0.1:1 --non-voter":         "--non-voter needs --join",
		"--node-id a --join 127.0.0.1:1":                     "need --raft",
		"--raft 127.0.0.1:1 --non-voter --cdc-config stdout": "--cdc-config is refused with --non-voter",
	} {
		_, err := harness.Serve(harness.Binary(t), t.TempDir(), strings.Fields(flags)...)
		expectText(t, err, want)
	}
}

func TestJoiningWithoutASecretNeedsThePassword(t *testing.T) {
	c := newCluster(t)
	leader, _, _ := c.startWithOneVoter()
	db := leader.connect()
	db.MustExec("ALTER ROLE postgres PASSWORD 'sesame'")
	late := c.add()
	for _, guess := range []string{"", "barley"} {
		t.Setenv("EDDY_PASSWORD", guess)
		late.start()
		late.await("the refusal", func() bool { return strings.Contains(late.program.Load().Log(), "needs the superuser's password") })
		late.kill()
	}
	db.ExpectRows("SELECT count(*) FROM eddy.nodes", "3")
	t.Setenv("EDDY_PASSWORD", "sesame")
	late.start()
	db.AwaitRows("SELECT count(*) FROM eddy.nodes WHERE role = 'follower'", "1")
}
