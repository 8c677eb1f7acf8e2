package protocol

import (
	"log/slog"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgproto3"
	"github.com/jonboulle/clockwork"
	"go.uber.org/goleak"

	"github.com/eddydb/eddy/server"
	"github.com/eddydb/eddy/tests/harness"
)

// brokenClock panics when a statement calls pg_sleep(77).
type brokenClock struct{ clockwork.Clock }

func (c brokenClock) NewTimer(d time.Duration) clockwork.Timer {
	if d == 77*time.Second {
		panic("broken clock")
	}
	return c.Clock.NewTimer(d)
}

// panicsAtRow2 yields one row of t first.
const panicsAtRow2 = "SELECT id FROM t WHERE pg_sleep((id - 1) * 77) IS NOT NULL ORDER BY id"

func withBrokenClock(t *testing.T) (*client, *harness.Conn) {
	eddy := harness.StartEddy(t, harness.WithClock(brokenClock{clockwork.NewRealClock()}),
		func(config *server.Config) { config.Logger = slog.New(slog.DiscardHandler) })
	other := eddy.Connect(t)
	other.MustExec("CREATE TABLE t (id int PRIMARY KEY, v text); INSERT INTO t VALUES (1, 'a'), (2, 'b')")
	return connect(t, eddy.Endpoint), other
}

// expectUntouched also shows that no lock is left on t or its rows.
func expectUntouched(other *harness.Conn) {
	other.MustExec("UPDATE t SET v = v; ALTER TABLE t ADD extra int; ALTER TABLE t DROP extra")
	other.ExpectRows("SELECT v FROM t ORDER BY id", "a", "b")
}

func TestPanicFailsOneStatement(t *testing.T) {
	c, other := withBrokenClock(t)
	const update = "UPDATE t SET v = pg_sleep((id - 1) * 77)::text"
	c.send(query(update)).expect("ERROR XX000", "Ready I")
	expectUntouched(other)
	c.send(query("BEGIN"), parse(update), bind(), execute, syncMessage).expect("BEGIN", "Ready T", parsed, bound, "ERROR XX000", "Ready E")
	expectUntouched(other)
	c.send(query("ROLLBACK; SELECT 1 AS a")).expect("ROLLBACK", "Columns a", "Row 1", "SELECT 1", "Ready I")
}

func TestPanicInASuspendedPortal(t *testing.T) {
	c, other := withBrokenClock(t)
	one := &pgproto3.Execute{MaxRows: 1}
	c.send(query("BEGIN; UPDATE t SET v = 'x'")).expect("BEGIN", "UPDATE 2", "Ready T")
	c.send(parse(panicsAtRow2), bind(), one, syncMessage).expect(parsed, bound, "Row 1", "PortalSuspended", "Ready T")
	c.send(one, syncMessage).expect("ERROR XX000", "Ready E")
	expectUntouched(other)
	c.send(query("ROLLBACK")).expect("ROLLBACK", "Ready I")
}

func TestPanicInATask(t *testing.T) {
	_, other := withBrokenClock(t)
	other.MustExec("SCHEDULE 't' ONCE AFTER 0 AS $1", "UPDATE t SET v = 'x'; "+panicsAtRow2)
	other.AwaitRows("SELECT run_count, last_error FROM eddy.tasks", "1|internal error: broken clock")
	expectUntouched(other)
}

func TestFailedPortalCannotGoOn(t *testing.T) {
	withTable(t, func(t *testing.T, c *client, _ *harness.Conn) {
		for _, limit := range []uint32{0, 2} {
			run := &pgproto3.Execute{Portal: "p", MaxRows: limit}
			c.send(query("BEGIN"), parse("SELECT 1 / (2 - n) FROM generate_series(1, 3) n"), bindNamed("p", ""), query("SAVEPOINT s")).
				expect("BEGIN", "Ready T", parsed, bound, "SAVEPOINT", "Ready T")
			c.send(run, syncMessage, query("ROLLBACK TO s")).expect("Row 1", "ERROR 22012", "Ready E", "ROLLBACK", "Ready T")
			c.send(run, syncMessage, query("ROLLBACK")).expect("ERROR 55000", "Ready E", "ROLLBACK", "Ready I")
		}
	})
}

func TestSuspendedPortalOutlastsItsStatementTimeout(t *testing.T) {
	withTable(t, func(t *testing.T, c *client, _ *harness.Conn) {
		c.send(query("SET statement_timeout = '1h'")).expect("SET", "Ready I")
		c.send(parse("SELECT n FROM generate_series(1, 50000) n WHERE n % 49999 = 1"), bind(), &pgproto3.Execute{MaxRows: 1}, execute,
			syncMessage).
			expect(parsed, bound, "Row 1", "PortalSuspended", "Row 50000", "SELECT 1", "Ready I")
	})
}

func TestIdleInTransactionTimeout(t *testing.T) {
	withTable(t, func(t *testing.T, c *client, other *harness.Conn) {
		c.send(query("SET idle_in_transaction_session_timeout = 1")).expect("SET", "Ready I")
		other.MustExec("SELECT pg_sleep(0.02)")
		c.send(parse("SELECT 1"), flush).expect(parsed)
		other.MustExec("SELECT pg_sleep(0.02)") // a pipeline that has not reached its Sync is not idle
		c.send(syncMessage).expect("Ready I")
		c.send(query("BEGIN; DELETE FROM t")).expect("BEGIN", "DELETE 3", "Ready T", "FATAL 25P03", "closed")
		other.ExpectRows("DELETE FROM t WHERE id = 1 RETURNING v", "a")
	})
}

func TestCloseLeavesNoGoroutine(t *testing.T) {
	defer goleak.VerifyNone(t, goleak.IgnoreCurrent())
	eddy := harness.StartEddy(t)
	eddy.Connect(t).MustExec("SUBSCRIBE SELECT now(); SCHEDULE 't' ONCE AFTER 0 AS 'SELECT pg_sleep(3600)'")
	dial(t, eddy.Endpoint) // which never logs in
	connect(t, eddy.Endpoint).send(parse("VALUES (1), (2)"), bind(), &pgproto3.Execute{MaxRows: 1}, flush).
		expect(parsed, bound, "Row 1", "PortalSuspended")
	connect(t, eddy.Endpoint).send(query("SELECT * FROM generate_series(1, 1e15::bigint) n")).expect("Columns n") // and reads no more
	fetch := eddy.Connect(t).StartBlocked("FETCH SUBSCRIPTION GROUP 'g' WAIT '1 hour'")
	eddy.Stop()
	fetch.ExpectError("57P01")
}
