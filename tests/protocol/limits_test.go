package protocol

import (
	"fmt"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5/pgproto3"

	"github.com/eddydb/eddy/engine/portal"
	"github.com/eddydb/eddy/engine/prepared"
	"github.com/eddydb/eddy/engine/txn"
	"github.com/eddydb/eddy/server"
	"github.com/eddydb/eddy/tests/harness"
)

// sendMany sends n messages, each of which must get one reply, and is then ready in a transaction.
func (c *client) sendMany(n int, message func(name string) pgproto3.FrontendMessage, reply string) {
	c.t.Helper()
	const batch = 500
	for sent := 0; sent < n; sent += batch {
		size := min(batch, n-sent)
		for i := range size {
			c.frontend.Send(message(fmt.Sprint("n", sent+i)))
		}
		c.send(flush)
		for range size {
			c.expect(reply)
		}
	}
	c.send(syncMessage).expect("Ready T")
}

func beginOnEddy(t *testing.T) *client {
	c := connect(t, harness.StartEddy(t).Endpoint)
	c.send(query("BEGIN")).expect("BEGIN", "Ready T")
	return c
}

func TestPreparedStatementsAreLimitedInNumber(t *testing.T) {
	c := beginOnEddy(t)
	named := func(name string) pgproto3.FrontendMessage { return &pgproto3.Parse{Name: name, Query: "SELECT 1"} }
	c.sendMany(prepared.MaxStatements, named, parsed)
	c.send(query("COMMIT"), named("extra"), syncMessage).expect("COMMIT", "Ready I", "ERROR 54000", "Ready I")
	c.send(query("PREPARE extra AS SELECT 1")).expect("ERROR 54000", "Ready I")
	c.send(parse("DEALLOCATE n0"), bind(), execute, named("a"), named("b"), syncMessage).expect(parsed, bound, "DEALLOCATE", parsed,
		"ERROR 54000", "Ready I")
	c.send(&pgproto3.Close{ObjectType: 'S', Name: "a"}, named("b"), syncMessage).expect("CloseComplete", parsed, "Ready I")
	c.send(query("DISCARD ALL"), named("a"), named("b"), syncMessage).expect("DISCARD ALL", "Ready I", parsed, parsed, "Ready I")
}

func TestPreparedStatementsAreLimitedInSize(t *testing.T) {
	c := beginOnEddy(t)
	quarter := "--" + strings.Repeat("x", prepared.MaxBytes/4)
	named := func(name string) pgproto3.FrontendMessage { return &pgproto3.Parse{Name: name, Query: quarter} }
	c.sendMany(3, named, parsed)
	c.send(query("COMMIT"), named("extra"), syncMessage).expect("COMMIT", "Ready I", "ERROR 54000", "Ready I")
	c.send(query("DEALLOCATE n0"), named("extra"), syncMessage).expect("DEALLOCATE", "Ready I", parsed, "Ready I")
}

func TestPortalsAndCursorsAreLimitedInNumber(t *testing.T) {
	c := beginOnEddy(t)
	named := func(name string) pgproto3.FrontendMessage { return bindNamed(name, "s") }
	c.send(&pgproto3.Parse{Name: "s", Query: "SELECT 1"}, flush).expect(parsed)
	for range 2 { // the end of a transaction makes room
		c.sendMany(portal.MaxPortals, named, bound)
		c.send(query("SAVEPOINT s"), named("extra"), syncMessage).expect("SAVEPOINT", "Ready T", "ERROR 54000", "Ready E")
		c.send(query("ROLLBACK TO s; DECLARE extra CURSOR FOR SELECT 1")).expect("ROLLBACK", "ERROR 54000", "Ready E")
		c.send(query("ROLLBACK TO s; CLOSE n0; DECLARE extra CURSOR FOR SELECT 1")).expect("ROLLBACK", "CLOSE CURSOR",
			"DECLARE CURSOR", "Ready T")
		c.send(query("COMMIT AND CHAIN")).expect("COMMIT", "Ready T")
	}
}

func TestPortalsAreLimitedInSizeTogether(t *testing.T) {
	c := connect(t, harness.StartEddy(t, harness.WithMemory(server.MinMemory)).Endpoint)
	argument := [][]byte{[]byte(strings.Repeat("x", server.MinMemory/2))}
	named := func(name string) pgproto3.FrontendMessage {
		return &pgproto3.Bind{DestinationPortal: name, PreparedStatement: "s", Parameters: argument}
	}
	c.send(query("BEGIN"), &pgproto3.Parse{Name: "s", Query: "SELECT $1::text"}, named("a"), syncMessage).
		expect("BEGIN", "Ready T", parsed, bound, "Ready T")
	c.send(query("SAVEPOINT s"), named("b"), syncMessage).expect("SAVEPOINT", "Ready T", "ERROR 53200", "Ready E")
	c.send(query("ROLLBACK TO s; CLOSE a"), named("b"), syncMessage).expect("ROLLBACK", "CLOSE CURSOR", "Ready T", bound, "Ready T")
}

func TestSavepointsAreLimited(t *testing.T) {
	conn := harness.StartEddy(t).Connect(t)
	conn.MustExec("BEGIN;" + strings.Repeat("SAVEPOINT s;", txn.MaxSavepoints))
	conn.ExpectError("54000", "SAVEPOINT extra")
	conn.MustExec("ROLLBACK TO s; RELEASE s; SAVEPOINT extra; COMMIT")
}

func TestConnectionsAreLimited(t *testing.T) {
	eddy := harness.StartEddy(t, func(config *server.Config) { config.MaxConnections = 2 })
	first, second := eddy.Connect(t), connect(t, eddy.Endpoint)
	dial(t, eddy.Endpoint).send(startup(eddy.Endpoint)).expect("AuthenticationOk", "FATAL 53300", "closed")
	second.send(&pgproto3.Terminate{}).expect("closed")
	connect(t, eddy.Endpoint)
	first.ExpectRows("SELECT count(*) FROM pg_stat_activity", "2")
}

func TestSubscriptionsAreLimited(t *testing.T) {
	eddy := harness.StartEddy(t, func(config *server.Config) { config.MaxSubscriptions = 2 })
	conn := eddy.Connect(t)
	conn.MustExec("CREATE TABLE t (id int)")
	conn.MustExec("SUBSCRIBE (name = 'kept') SELECT 1; SUBSCRIBE TO t")
	eddy.Restart()
	conn = eddy.Connect(t)
	conn.ExpectError("54000", "SUBSCRIBE SELECT 2")
	conn.ExpectError("54000", "SUBSCRIBE TO t")
	conn.ExpectRows("SUBSCRIBE (name = 'kept') SELECT 1", "1")
	conn.MustExec("UNSUBSCRIBE 2; SUBSCRIBE SELECT 2")
}

func TestIdleTransactionsAreLimitedByDefault(t *testing.T) {
	harness.StartEddy(t).Connect(t).ExpectRows("SHOW idle_in_transaction_session_timeout", "1d")
}

func TestIdleTimeoutRunsOnlyFromReadyForQuery(t *testing.T) {
	withTable(t, func(_ *testing.T, c *client, other *harness.Conn) {
		c.send(query("SET idle_in_transaction_session_timeout = 1")).expect("SET", "Ready I")
		c.send(parse("BEGIN"), bind(), execute, flush).expect(parsed, bound, "BEGIN")
		other.MustExec("SELECT pg_sleep(0.02)")
		c.send(query("SELECT 1 / count(*) FROM t WHERE id = 0")).expect("Columns ?column?", "ERROR 22012", "Ready E",
			"FATAL 25P03", "closed")
	})
}
