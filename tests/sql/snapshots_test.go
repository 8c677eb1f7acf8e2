package sql

import (
	"testing"

	"github.com/eddydb/eddy/tests/harness"
)

func TestExportedSnapshot(t *testing.T) {
	server := harness.StartEddy(t)
	exporter, importer, writer := server.Connect(t), server.Connect(t), server.Connect(t)
	writer.MustExec("CREATE TABLE t AS SELECT 1 AS n; CREATE TABLE u (n int)")
	writer.MustExec("CREATE DATABASE other")
	exporter.MustExec("BEGIN ISOLATION LEVEL SERIALIZABLE; INSERT INTO t VALUES (2)")
	set := "SET TRANSACTION SNAPSHOT '" + exporter.Value("SELECT pg_export_snapshot()") + "'"
	writer.MustExec("INSERT INTO t VALUES (3)")

	refused := func(conn *harness.Conn, begin, code string) {
		t.Helper()
		conn.MustExec(begin)
		conn.ExpectError(code, set)
		conn.MustExec("ROLLBACK")
	}
	const repeatable = "BEGIN ISOLATION LEVEL REPEATABLE READ"
	refused(importer, "BEGIN", "0A000")
	refused(importer, repeatable+"; SELECT FROM t", "25001")
	refused(in(server.Endpoint, "other").Connect(t), repeatable, "0A000")

	importer.MustExec("BEGIN ISOLATION LEVEL SERIALIZABLE; " + set)
	exporter.MustExec("ROLLBACK")
	importer.ExpectRows("SELECT n FROM t", "1")
	importer.MustExec("INSERT INTO u VALUES (1)")
	importer.ExpectError("40001", "COMMIT") // t has changed since the snapshot
	refused(importer, repeatable, "22023")
}

func TestWaitsAndTransactionsAreListed(t *testing.T) {
	server := harness.StartEddy(t)
	observer := server.Connect(t)
	observer.MustExec("CREATE DATABASE shop")
	holder, waiter := in(server.Endpoint, "shop").Connect(t), in(server.Endpoint, "shop").Connect(t)
	holderID, waiterID := holder.Value("SELECT pg_backend_pid()"), waiter.Value("SELECT pg_backend_pid()")
	holder.MustExec("CREATE MATERIALIZED VIEW m AS SELECT 1 AS n; CREATE UNIQUE INDEX ON m (n)")
	holder.MustExec("BEGIN; REFRESH MATERIALIZED VIEW CONCURRENTLY m")
	waiter.ExpectRows("SELECT n FROM m", "1")
	done := make(chan error)
	go func() {
		_, err := waiter.Try("REFRESH MATERIALIZED VIEW CONCURRENTLY m")
		done <- err
	}()
	harness.Eventually(t, "the second refresh to wait", func() bool {
		return observer.Value("SELECT pg_blocking_pids("+waiterID+")") == "{"+holderID+"}"
	})
	observer.ExpectRows("SELECT pid, granted FROM pg_locks WHERE mode = 'ExclusiveLock' ORDER BY 2", waiterID+"|f", holderID+"|t")
	holder.MustExec("ROLLBACK")
	if err := <-done; err != nil {
		t.Fatal(err)
	}
	observer.ExpectRows("SELECT numbackends, sessions, xact_commit >= 5, xact_rollback FROM pg_stat_database WHERE datname = 'shop'",
		"2|2|t|1")
}
