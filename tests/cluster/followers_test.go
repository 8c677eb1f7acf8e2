//go:build full

package cluster

import (
	"fmt"
	"os/exec"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"
)

func TestFollowersReadWhatWasAcknowledged(t *testing.T) {
	leader, second, _ := startWithOneVoter(t)
	db, follower := leader.connect(), second.connect()
	for i := range 30 {
		db.MustExec(fmt.Sprintf("CREATE TABLE t%d AS SELECT %[1]d n", i))
		follower.ExpectRows(fmt.Sprintf("TABLE t%d", i), fmt.Sprint(i))
	}
	db.MustExec("CREATE SEQUENCE s; ENABLE CDC; CREATE TABLE wide (id int PRIMARY KEY, n int UNIQUE, pad text)")
	for _, sql := range []string{
		"INSERT INTO wide SELECT id, id, repeat('x', 20000) FROM generate_series(1, 200) id",     // as files
		"INSERT INTO wide SELECT id, id, repeat('y', 20000) FROM generate_series(1001, 2000) id", // spilled
		"DELETE FROM wide WHERE id % 3 = 0",
		"TRUNCATE wide; INSERT INTO wide VALUES (1, 1, 'z')",
	} {
		db.MustExec(sql)
		const digest = `SELECT (SELECT count(*) || ' ' || sum(n) || md5(string_agg(pad, '' ORDER BY n)) FROM wide WHERE n > 0)
			|| max(commit_seq) || max(seq) FROM eddy.changes`
		follower.ExpectRows(digest, db.Value(digest))
	}
	for _, write := range []string{
		"INSERT INTO t0 VALUES (1)", "CREATE TEMP TABLE x ()", "SELECT nextval('s')", "SELECT * FROM t0 FOR UPDATE",
		"SCHEDULE 'a' EVERY 1 HOUR AS 'SELECT 1'", "NOTIFY c", "SELECT 1; LOCK t0 IN SHARE MODE", "BEGIN READ WRITE; DELETE FROM t0",
	} {
		expectText(t, follower.ExpectError("25006", write), fmt.Sprintf("the leader is %q at %s", leader.id, leader.program.Load().Addr))
	}
	follower.MustExec("ROLLBACK; BEGIN ISOLATION LEVEL SERIALIZABLE; TABLE t0; COMMIT; LISTEN c")
	follower.ExpectRows("SELECT pg_is_in_recovery(), current_setting('transaction_read_only')", "t|on")
	db.ExpectRows("SELECT pg_is_in_recovery(), current_setting('transaction_read_only')", "f|off")
	follower.AwaitRows("SELECT pg_last_wal_replay_lsn() >= '"+db.Value("SELECT pg_current_wal_lsn()")+"'", "t")
	follower.ExpectError("55000", "SELECT pg_current_wal_lsn()")
	db.MustExec("UNLISTEN *; LISTEN other; NOTIFY c, 'hello'")
	if heard, err := follower.WaitForNotification(t.Context()); err != nil || heard.Payload != "hello" {
		t.Errorf("the follower heard %v, %v", heard, err)
	}
}

func TestAFollowerKnowsWhereASequenceStands(t *testing.T) {
	leader, second, _ := startWithOneVoter(t)
	leader.connect().MustExec("CREATE SEQUENCE s; SELECT nextval('s'), nextval('s')")
	second.connect().ExpectRows("SELECT s.last_value, listed.last_value FROM s, pg_sequences listed", "2|2")
	dump, err := exec.Command("pg_dump", second.program.Load().URL()).CombinedOutput()
	second.check(err)
	expectText(t, string(dump), "setval('public.s', 2, true)")
}

func TestADroppedDatabaseEndsItsSessionsEverywhere(t *testing.T) {
	leader, second, _ := startWithOneVoter(t)
	db := leader.connect()
	db.MustExec("CREATE DATABASE doomed")
	in := second.program.Load().Endpoint
	in.Database = "doomed"
	idle, waiting := in.Connect(t), in.Connect(t)
	sleep := waiting.StartBlocked("SELECT pg_sleep(3600)")
	db.MustExec("DROP DATABASE doomed")
	idle.ExpectError("57P04", "SUBSCRIBE SELECT 1")
	sleep.ExpectError("57P04")
	db.ExpectRows("SELECT count(*) FROM eddy.subscriptions", "0")
}

func TestDriversFindTheLeader(t *testing.T) {
	leader, second, third := startCluster(t)
	hosts := []string{second.program.Load().Addr, third.program.Load().Addr, leader.program.Load().Addr}
	url := "postgres://postgres@" + strings.Join(hosts, ",") + "/postgres?target_session_attrs=read-write"
	const whoAmI = "INSERT INTO t DEFAULT VALUES RETURNING (SELECT id FROM eddy.nodes WHERE local)"
	expect := func(want *node) {
		out, err := exec.Command("psql", "-qAtc", whoAmI, url).CombinedOutput()
		if err != nil || strings.TrimSpace(string(out)) != want.id {
			t.Errorf("psql reached %s (%v), want %s", out, err, want.id)
		}
		conn, err := pgx.Connect(t.Context(), url)
		want.check(err)
		defer conn.Close(t.Context())
		var id string
		if err := conn.QueryRow(t.Context(), whoAmI).Scan(&id); err != nil || id != want.id {
			t.Errorf("pgx reached %s (%v), want %s", id, err, want.id)
		}
	}
	leader.connect().MustExec("CREATE TABLE t (id serial PRIMARY KEY)")
	expect(leader)
	leader.stop()
	leader = leaderAmong(second, third)
	expect(leader)
	leader.connect().ExpectRows("SELECT max(id) FROM t", "4")
}

func TestALeaderThatIsCutOff(t *testing.T) {
	old, second, third := startCluster(t)
	db, open, temporary, waiting, watcher := old.connect(), old.connect(), old.connect(), old.connect(), old.connect()
	doubter, reader, fetcher := old.connect(), old.connect(), old.connect()
	db.MustExec("CREATE TABLE t (id int PRIMARY KEY); SUBSCRIBE (snapshot = off) TABLE t")
	open.MustExec("BEGIN; INSERT INTO t VALUES (1)")
	temporary.MustExec("CREATE TEMP TABLE mine ()")
	fetch := waiting.StartBlocked("FETCH SUBSCRIPTION 1 WAIT '1 hour'")

	old.cutOff.Store(true)
	_, err := doubter.Try("INSERT INTO t VALUES (2)")
	if !strings.Contains(fmt.Sprint(err), "may or may not have committed (SQLSTATE 08007)") {
		expectText(t, err, "57P03") // if it came after the lease had run out
	}
	leader := leaderAmong(second, third).connect()
	leader.MustExec("INSERT INTO t VALUES (3)")
	leader.ExpectRows("SELECT count(*) FROM pg_class WHERE relname = 'mine'", "0")
	expectText(t, reader.ExpectError("57P03", "TABLE t"), "cut off from the majority")
	expectText(t, old.ask("SHOW transaction_read_only"), "57P03") // at login
	fetcher.ExpectError("57P03", "FETCH SUBSCRIPTION 1")
	fetch.ExpectError("57P03")
	watcher.ExpectRows("SELECT count(*) FILTER (WHERE reachable), count(*) FILTER (WHERE role = 'leader') FROM eddy.nodes", "1|0")
	watcher.ExpectRows("SHOW transaction_read_only", "on")

	old.cutOff.Store(false)
	old.await("the old leader to return", func() bool { return old.ask("SELECT string_agg(id::text, ' ') FROM t") == "3" })
	open.ExpectError("25006", "COMMIT")
	watcher.ExpectError("25006", "INSERT INTO t VALUES (4)")
	watcher.ExpectRows("TABLE t", "3")
	// Those that had written are closed, so that a pool looks for the leader again.
	db.ExpectError("25006", "INSERT INTO t VALUES (4)")
	temporary.ExpectError("25006", "SELECT 1")
	if !db.IsClosed() || !temporary.IsClosed() || !reader.IsClosed() {
		t.Error("a connection that is of no more use is still open")
	}
}
