package sql

import (
	"fmt"
	"net"
	"testing"

	"github.com/eddydb/eddy/tests/harness"
)

func TestSessionKnowsItsConnection(t *testing.T) {
	conn := harness.StartEddy(t).Connect(t)
	socket := conn.PgConn().Conn()
	conn.ExpectRows("SELECT inet_client_addr(), inet_client_port(), inet_server_addr(), inet_server_port()",
		fmt.Sprintf("127.0.0.1|%d|127.0.0.1|%d", socket.LocalAddr().(*net.TCPAddr).Port, socket.RemoteAddr().(*net.TCPAddr).Port))
}

func TestCurrentQueryIsWhatWasSent(t *testing.T) {
	conn := harness.StartEddy(t).Connect(t)
	conn.MustExec(`CREATE TABLE t (n int); CREATE TABLE audit (query text, client inet);
		CREATE FUNCTION audit() RETURNS trigger LANGUAGE plpgsql
			AS 'BEGIN INSERT INTO audit VALUES (current_query(), inet_client_addr()); RETURN NULL; END';
		CREATE TRIGGER audit AFTER INSERT ON t EXECUTE FUNCTION audit()`)
	conn.MustExec("SELECT 1; INSERT INTO t VALUES (1)")
	conn.MustExec("INSERT INTO t VALUES ($1)", 2)
	conn.MustExec("SCHEDULE 'once' ONCE AFTER 0 AS $1", "INSERT INTO t VALUES (3)")
	conn.AwaitRows("SELECT * FROM audit",
		"SELECT 1; INSERT INTO t VALUES (1)|127.0.0.1", "INSERT INTO t VALUES ($1)|127.0.0.1", "INSERT INTO t VALUES (3)|NULL")
}

func TestBlockingProcesses(t *testing.T) {
	server := harness.StartEddy(t)
	holder, waiter, watcher := server.Connect(t), server.Connect(t), server.Connect(t)
	holder.MustExec("CREATE TABLE t AS SELECT 1 AS n")
	holder.MustExec("BEGIN; UPDATE t SET n = 2")
	blockers := "SELECT pg_blocking_pids(" + waiter.Value("SELECT pg_backend_pid()") + ")"
	done := make(chan error)
	go func() {
		_, err := waiter.Try("UPDATE t SET n = 3")
		done <- err
	}()
	watcher.AwaitRows(blockers, "{"+holder.Value("SELECT pg_backend_pid()")+"}")
	holder.MustExec("COMMIT")
	if err := <-done; err != nil {
		t.Fatal(err)
	}
	watcher.ExpectRows(blockers, "{}")
}

func TestLogPositionFollowsCommits(t *testing.T) {
	conn := harness.StartEddy(t).Connect(t)
	before := conn.Value("SELECT pg_current_wal_lsn()")
	conn.MustExec("CREATE TABLE t ()")
	conn.ExpectRows("SELECT pg_current_wal_lsn() > '"+before+"', pg_last_wal_replay_lsn()", "t|NULL")
}
