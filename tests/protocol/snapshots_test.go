package protocol

import (
	"testing"

	"github.com/jackc/pgx/v5/pgproto3"

	"github.com/eddydb/eddy/tests/harness"
)

// bindIn begins a transaction and makes the portal p in it.
func (c *client) bindIn(begin, sql string) {
	c.t.Helper()
	c.send(query(begin)).expect("BEGIN", "Ready T")
	c.send(parse(sql), bindNamed("p", ""), syncMessage).expect(parsed, bound, "Ready T")
}

func TestAQueryTakesItsSnapshotAtBind(t *testing.T) {
	for _, begin := range []string{"BEGIN", "BEGIN ISOLATION LEVEL REPEATABLE READ"} {
		withTable(t, func(_ *testing.T, c *client, other *harness.Conn) {
			c.bindIn(begin, "SELECT count(*), current_setting('app.note', true) FROM t")
			other.MustExec("INSERT INTO t VALUES (4)")
			other.ExpectError("55P03", "BEGIN; LOCK t NOWAIT")
			c.send(query("INSERT INTO t VALUES (5); SET app.note = 'later'")).expect("INSERT 0 1", "SET", "Ready T")
			c.send(query("SAVEPOINT s; TRUNCATE t")).expect("SAVEPOINT", "ERROR 55006", "Ready E")
			c.send(query("ROLLBACK TO s")).expect("ROLLBACK", "Ready T")
			c.send(&pgproto3.Execute{Portal: "p"}, syncMessage).expect("Row 3|later", "SELECT 1", "Ready T")
		})
	}
}

func TestAWriteTakesItsSnapshotAtExecute(t *testing.T) {
	withTable(t, func(_ *testing.T, c *client, other *harness.Conn) {
		c.bindIn("BEGIN", "WITH gone AS (DELETE FROM t RETURNING id) SELECT count(*) FROM gone")
		other.MustExec("INSERT INTO t VALUES (4)")
		c.send(&pgproto3.Execute{Portal: "p"}, syncMessage).expect("Row 4", "SELECT 1", "Ready T")
	})
}

func TestASuspendedPortalLocksOnlyWhatItSent(t *testing.T) {
	withTable(t, func(_ *testing.T, c *client, other *harness.Conn) {
		c.bindIn("BEGIN", "SELECT id FROM t ORDER BY id FOR UPDATE SKIP LOCKED")
		c.send(&pgproto3.Execute{Portal: "p", MaxRows: 1}, syncMessage).expect("Row 1", "PortalSuspended", "Ready T")
		other.MustExec("BEGIN")
		other.ExpectRows("SELECT id FROM t ORDER BY id LIMIT 1 FOR UPDATE SKIP LOCKED", "2")
		c.send(&pgproto3.Execute{Portal: "p"}, syncMessage).expect("Row 3", "SELECT 1", "Ready T")
	})
}

func TestAFailedTransactionDescribesNoResult(t *testing.T) {
	withTable(t, func(_ *testing.T, c *client, _ *harness.Conn) {
		c.send(&pgproto3.Parse{Name: "read", Query: "TABLE t"}, &pgproto3.Parse{Name: "write", Query: "DELETE FROM t"}, syncMessage).
			expect(parsed, parsed, "Ready I")
		c.bindIn("BEGIN", "TABLE t")
		c.send(query("SELECT 1/0"))
		for c.next() != "Ready E" {
			continue
		}
		c.send(&pgproto3.Describe{ObjectType: 'S', Name: "read"}, syncMessage).expect("ERROR 25P02", "Ready E")
		c.send(&pgproto3.Describe{ObjectType: 'P', Name: "p"}, syncMessage).expect("ERROR 25P02", "Ready E")
		c.send(&pgproto3.Execute{Portal: "p"}, syncMessage).expect("ERROR 25P02", "Ready E")
		c.send(&pgproto3.Describe{ObjectType: 'P', Name: "missing"}, syncMessage).expect("ERROR 34000", "Ready E")
		c.send(&pgproto3.Describe{ObjectType: 'S', Name: "write"}, syncMessage).expect("Parameters []", "NoData", "Ready E")
		c.send(parse("ROLLBACK"), describeStatement, bind(), describePortal, execute, syncMessage).
			expect(parsed, "Parameters []", "NoData", bound, "NoData", "ROLLBACK", "Ready I")
		c.send(&pgproto3.Describe{ObjectType: 'P', Name: "p"}, syncMessage).expect("ERROR 34000", "Ready I")
	})
}

func TestTransactionModesAtStartup(t *testing.T) {
	harness.OnEachServer(t, func(t *testing.T, server harness.Endpoint) {
		for options, want := range map[string]string{
			"-c transaction_read_only=on":              "Row off",
			`-c transaction_isolation=read\ committed`: "Row off",
			"-c default_transaction_read_only=on":      "Row on",
			"-c transaction_read_only=perhaps":         "FATAL 22023",
			"-c transaction_isolation=serializable":    "FATAL 25001",
			"-c transaction_deferrable=on":             "FATAL 25001",
		} {
			c, hello := dial(t, server), startup(server)
			hello.Parameters["options"] = options
			got := c.send(hello).next()
			if got == "AuthenticationOk" {
				got = c.next()
			}
			if got == "BackendKeyData" {
				c.send(query("SHOW transaction_read_only")).expect("Ready I", "Columns transaction_read_only")
				got = c.next()
			}
			if got != want {
				t.Errorf("%s: got %s, want %s", options, got, want)
			}
		}
	})
}
