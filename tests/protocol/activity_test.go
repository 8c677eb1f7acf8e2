package protocol

import (
	"fmt"
	"strings"
	"testing"

	"github.com/eddydb/eddy/tests/harness"
)

// activityOf selects from a connection's row of pg_stat_activity.
func activityOf(c *harness.Conn, columns string) string {
	return fmt.Sprintf("SELECT %s FROM pg_stat_activity WHERE pid = %d", columns, c.PgConn().PID())
}

func withWatcher(t *testing.T, test func(t *testing.T, c, watcher *harness.Conn)) {
	harness.OnEachServer(t, func(t *testing.T, server harness.Endpoint) { test(t, server.Connect(t), server.Connect(t)) })
}

func TestActivityDescribesConnection(t *testing.T) {
	withWatcher(t, func(t *testing.T, c, watcher *harness.Conn) {
		_, port, _ := strings.Cut(c.PgConn().Conn().LocalAddr().String(), ":")
		watcher.ExpectRows(activityOf(c, "datname = current_database(), usesysid, usename, client_addr, client_port, backend_type, "+
			"query, query_start, backend_start <= state_change"),
			"t|10|postgres|127.0.0.1|"+port+"|client backend||NULL|t")
		c.ExpectRows("SELECT pg_backend_pid()", fmt.Sprint(c.PgConn().PID()))
		const own = "SELECT state, wait_event, xact_start = now(), query FROM pg_catalog.pg_stat_activity WHERE pid = pg_backend_pid()"
		c.ExpectRows(own, "active|NULL|t|"+own)
		watcher.ExpectRows("SELECT string_agg(name, ' ') FROM json_object_keys(("+activityOf(c, "to_json(pg_stat_activity)")+")) name",
			"datid datname pid leader_pid usesysid usename application_name client_addr client_hostname client_port backend_start "+
				"xact_start "+
				"query_start state_change wait_event_type wait_event state backend_xid backend_xmin query_id query backend_type")
		gone := activityOf(c, "pid")
		c.Disconnect()
		watcher.AwaitRows(gone)
	})
}

func TestActivityFollowsTransaction(t *testing.T) {
	withWatcher(t, func(_ *testing.T, c, watcher *harness.Conn) {
		state := activityOf(c, "state, wait_event, xact_start IS NOT NULL, application_name, query")
		c.MustExec("BEGIN; SET application_name = 'app'")
		watcher.ExpectRows(state, "idle in transaction|ClientRead|t|app|BEGIN; SET application_name = 'app'")
		watcher.ExpectRows(activityOf(c, "backend_xid"), "NULL")
		id := c.Value("SELECT txid_current()")
		watcher.ExpectRows(activityOf(c, "backend_xid, xact_start < query_start, query_start <= state_change"), id+"|t|t")
		c.ExpectError("22012", "SELECT 1 / $1", 0)
		watcher.ExpectRows(state, "idle in transaction (aborted)|ClientRead|f||SELECT 1 / $1")
		c.MustExec("ROLLBACK")
		watcher.ExpectRows(state, "idle|ClientRead|f||ROLLBACK")
	})
}

func TestActivityCutsLongQueryBetweenCharacters(t *testing.T) {
	withWatcher(t, func(_ *testing.T, c, watcher *harness.Conn) {
		c.MustExec("SELECT '" + strings.Repeat("é", 1000) + "'")
		watcher.ExpectRows(activityOf(c, "query"), "SELECT '"+strings.Repeat("é", 507))
	})
}

func TestCancelBackendEndsEachKindOfWait(t *testing.T) {
	withWatcher(t, func(_ *testing.T, c, watcher *harness.Conn) {
		holder := watcher
		holder.MustExec("CREATE TABLE t (id int PRIMARY KEY); INSERT INTO t VALUES (1)")
		holder.MustExec("BEGIN; UPDATE t SET id = 1; SELECT pg_advisory_xact_lock(1)")
		for sql, wait := range map[string]string{
			"SELECT pg_sleep(600)":       "Timeout|PgSleep",
			"DELETE FROM t":              "Lock|transactionid",
			"DROP TABLE t":               "Lock|relation",
			"SELECT pg_advisory_lock(1)": "Lock|advisory",
		} {
			pending := c.Start(sql)
			watcher.AwaitRows(activityOf(c, "state, wait_event_type, wait_event, query, pg_stat_clear_snapshot()"),
				"active|"+wait+"|"+sql+"|")
			watcher.ExpectRows(activityOf(c, "pg_cancel_backend(pid)"), "t")
			pending.ExpectError("57014")
			c.ExpectRows("SELECT 1", "1")
		}
	})
}

func TestCancelBackendSparesIdleSessionButNotItself(t *testing.T) {
	withWatcher(t, func(_ *testing.T, c, watcher *harness.Conn) {
		watcher.ExpectRows(activityOf(c, "pg_cancel_backend(pid), pg_sleep(0.05)"), "t|")
		c.ExpectRows("SELECT count(*) FROM generate_series(1, 100000)", "100000")
		c.ExpectError("57014", "SELECT pg_cancel_backend(pg_backend_pid())")
		c.ExpectRows("SELECT 1", "1")
	})
}

func TestTerminateBackend(t *testing.T) {
	harness.OnEachServer(t, func(t *testing.T, server harness.Endpoint) {
		idle, busy, watcher := server.Connect(t), server.Connect(t), server.Connect(t)
		idle.MustExec("CREATE TABLE t (id int PRIMARY KEY)")
		idle.MustExec("BEGIN; INSERT INTO t VALUES (1); SELECT pg_advisory_lock(1)")
		watcher.ExpectRows(activityOf(idle, "pg_terminate_backend(pid, 60000)"), "t")
		watcher.ExpectRows(activityOf(idle, "pid"))
		watcher.ExpectRows("SELECT count(*), pg_try_advisory_lock(1) FROM t", "0|t")
		idle.ExpectError("57P01", "SELECT 1")

		pending := busy.Start("SELECT pg_sleep(600)")
		watcher.AwaitRows(activityOf(busy, "wait_event"), "PgSleep")
		watcher.ExpectRows(activityOf(busy, "pg_terminate_backend(pid)"), "t")
		pending.ExpectError("57P01")

		watcher.ExpectError("22003", "SELECT pg_terminate_backend(pg_backend_pid(), -1)")
		watcher.ExpectError("57P01", "INSERT INTO t SELECT pg_terminate_backend(pg_backend_pid())::int")
		server.Connect(t).ExpectRows("SELECT * FROM t")
	})
}

func TestSignallingUnknownBackendWarns(t *testing.T) {
	withWatcher(t, func(t *testing.T, c, _ *harness.Conn) {
		c.ExpectRows("SELECT pg_cancel_backend(2147483647), pg_terminate_backend(2147483647), pg_cancel_backend(NULL)", "f|f|NULL")
		if notices := c.TakeNotices(); len(notices) != 2 || notices[1].Message != "PID 2147483647 is not a PostgreSQL backend process" {
			t.Errorf("got notices %+v", notices)
		}
	})
}

func TestActivityShowsWaitingFetch(t *testing.T) {
	eddy := harness.StartEddy(t)
	c, watcher := eddy.Connect(t), eddy.Connect(t)
	id := c.Value("SUBSCRIBE (snapshot = off) SELECT 1")
	pending := c.Start("FETCH SUBSCRIPTION $1 WAIT '10 minutes'", id)
	watcher.AwaitRows(activityOf(c, "state, wait_event_type, wait_event"), "active|IPC|SubscriptionFetch")
	watcher.ExpectRows(activityOf(c, "pg_cancel_backend(pid)"), "t")
	pending.ExpectError("57014")
	watcher.ExpectError("0A000", "SUBSCRIBE SELECT pid FROM pg_stat_activity")
}

func TestActivityHidesSecrets(t *testing.T) {
	eddy := harness.StartEddy(t)
	c, watcher := eddy.Connect(t), eddy.Connect(t)
	for sql, shown := range map[string]string{
		"CREATE ROLE a PASSWORD 'xyz'":                                "CREATE ROLE a PASSWORD <hidden>",
		"ALTER ROLE a PASSWORD '" + strings.Repeat("xyz", 1000) + "'": "ALTER ROLE a PASSWORD <hidden>",
		"ALTER SINK s SET (secret = 'xyz')":                           "ALTER SINK s SET (<hidden>",
	} {
		_, _ = c.Try(sql) // it is the last query whether or not it succeeds
		watcher.ExpectRows(activityOf(c, "query"), shown)
		_, _ = c.TryRows(sql)
		watcher.ExpectRows(activityOf(c, "query"), shown)
	}
}
