package protocol

import (
	"testing"

	"github.com/jackc/pgx/v5/pgproto3"

	"github.com/eddydb/eddy/tests/harness"
)

func TestEmptyQueries(t *testing.T) {
	withTable(t, func(_ *testing.T, c *client, _ *harness.Conn) {
		for _, sql := range []string{"", " ;; ", "-- nothing", "/* ; */"} {
			c.send(query(sql)).expect("EmptyQueryResponse", "Ready I")
			c.send(parse(sql), describeStatement, bind(), describePortal, execute, syncMessage).
				expect(parsed, "Parameters []", "NoData", bound, "NoData", "EmptyQueryResponse", "Ready I")
		}
		c.send(syncMessage).expect("Ready I")
	})
}

func TestStatements(t *testing.T) {
	withTable(t, func(_ *testing.T, c *client, _ *harness.Conn) {
		named := &pgproto3.Parse{Name: "s", Query: "SELECT v FROM t WHERE id = $1"}
		closeNamed := &pgproto3.Close{ObjectType: 'S', Name: "s"}
		describeNamed := &pgproto3.Describe{ObjectType: 'S', Name: "s"}
		c.send(named, describeNamed, parse("SELECT 7"), syncMessage).expect(parsed, "Parameters [23]", "Columns v", parsed, "Ready I")
		c.send(bindNamed("", "s", "1"), execute, bindNamed("", "s", "3"), execute, bind(), execute, syncMessage).
			expect(bound, "Row a", "SELECT 1", bound, "Row NULL", "SELECT 1", bound, "Row 7", "SELECT 1", "Ready I")
		c.send(named, syncMessage).expect("ERROR 42P05", "Ready I")
		c.send(bindNamed("", "s"), syncMessage).expect("ERROR 08P01", "Ready I")
		c.send(bindNamed("", "s", "one"), syncMessage).expect("ERROR 22P02", "Ready I")
		c.send(closeNamed, closeNamed, bindNamed("", "s", "1"), syncMessage).expect("CloseComplete", "CloseComplete",
			"ERROR 26000", "Ready I")
		c.send(describeNamed, syncMessage).expect("ERROR 26000", "Ready I")
		c.send(parse("SELECT 1; SELECT 2"), syncMessage).expect("ERROR 42601", "Ready I")
	})
}

func TestDescribeHasNoEffect(t *testing.T) {
	withTable(t, func(_ *testing.T, c *client, other *harness.Conn) {
		for sql, description := range map[string]string{
			"DELETE FROM t RETURNING id, v": "Columns id v",
			"DELETE FROM t":                 "NoData",
			"DROP TABLE t":                  "NoData",
			"BEGIN":                         "NoData",
			"SHOW timezone":                 "Columns TimeZone",
		} {
			c.send(parse(sql), describeStatement, bind(), describePortal, syncMessage).
				expect(parsed, "Parameters []", description, bound, description, "Ready I")
		}
		other.ExpectRows("SELECT count(*) FROM t", "3")
	})
}

func TestPortals(t *testing.T) {
	withTable(t, func(_ *testing.T, c *client, other *harness.Conn) {
		from := func(portal string, rows uint32) *pgproto3.Execute {
			return &pgproto3.Execute{Portal: portal, MaxRows: rows}
		}
		c.send(query("BEGIN")).expect("BEGIN", "Ready T")
		c.send(parse("SELECT id FROM t WHERE id >= $1 ORDER BY id"), bindNamed("p", "", "1"), bindNamed("q", "", "2"), from("p", 1),
			from("q", 1), syncMessage).
			expect(parsed, bound, bound, "Row 1", "PortalSuspended", "Row 2", "PortalSuspended", "Ready T")

		// An open portal sees no later write, not even its own transaction's.
		other.MustExec("INSERT INTO t VALUES (4)")
		c.send(query("INSERT INTO t VALUES (5)")).expect("INSERT 0 1", "Ready T")
		c.send(&pgproto3.Describe{ObjectType: 'P', Name: "p"}, from("p", 0), from("q", 5), from("q", 5), syncMessage).
			expect("Columns id", "Row 2", "Row 3", "SELECT 2", "Row 3", "SELECT 1", "SELECT 0", "Ready T")

		c.send(&pgproto3.Close{ObjectType: 'P', Name: "p"}, parse("SELECT 1"), bindNamed("p", ""), bindNamed("q", ""), syncMessage).
			expect("CloseComplete", parsed, bound, "ERROR 42P03", "Ready E")
		c.send(query("ROLLBACK")).expect("ROLLBACK", "Ready I")
		c.send(from("p", 0), syncMessage).expect("ERROR 34000", "Ready I")
	})
}

func TestRowLimitOutsideATransaction(t *testing.T) {
	withTable(t, func(_ *testing.T, c *client, _ *harness.Conn) {
		two := &pgproto3.Execute{MaxRows: 2}
		c.send(parse("SELECT generate_series(1, 5)"), bind(), two, flush).expect(parsed, bound, "Row 1", "Row 2", "PortalSuspended")
		c.send(two, syncMessage).expect("Row 3", "Row 4", "PortalSuspended", "Ready I")
		c.send(two, syncMessage).expect("ERROR 34000", "Ready I")
	})
}

func TestSuspendedWriteCommitsAtSync(t *testing.T) {
	withTable(t, func(_ *testing.T, c *client, other *harness.Conn) {
		one := &pgproto3.Execute{MaxRows: 1}
		c.send(parse("INSERT INTO t VALUES (4), (5), (6) RETURNING id"), bind(), one, flush).expect(parsed, bound, "Row 4",
			"PortalSuspended")
		other.ExpectRows("SELECT count(*) FROM t", "3")
		c.send(syncMessage).expect("Ready I")
		other.ExpectRows("SELECT count(*) FROM t", "6")
		c.send(parse("DELETE FROM t"), bind(), one, syncMessage).expect(parsed, bound, "DELETE 6", "Ready I")
	})
}

func TestPipelineIsOneTransaction(t *testing.T) {
	withTable(t, func(_ *testing.T, c *client, other *harness.Conn) {
		c.send(parse("INSERT INTO t VALUES ($1)"), bind("4"), execute, bind("1"), execute, bind("5"), describePortal, execute,
			flush, syncMessage,
			bind("6"), execute, bind("7"), execute, syncMessage)
		c.expect(parsed, bound, "INSERT 0 1", bound, "ERROR 23505", "Ready I")
		c.expect(bound, "INSERT 0 1", bound, "INSERT 0 1", "Ready I")
		other.ExpectRows("SELECT id FROM t WHERE id > 3 ORDER BY id", "6", "7")

		c.send(parse("CREATE TABLE u (a int)"), bind(), execute, parse("INSERT INTO u VALUES (1)"), bind(), execute, parse("SELEC"), flush).
			expect(parsed, bound, "CREATE TABLE", parsed, bound, "INSERT 0 1", "ERROR 42601")
		c.send(query("SELECT 'skipped'"), syncMessage).expect("Ready I")
		other.ExpectError("42P01", "SELECT * FROM u")
	})
}

func TestFailedTransaction(t *testing.T) {
	withTable(t, func(_ *testing.T, c *client, _ *harness.Conn) {
		c.send(&pgproto3.Parse{Name: "s", Query: "SELECT 1"}, parse("BEGIN"), bind(), execute, syncMessage).expect(parsed, parsed, bound,
			"BEGIN", "Ready T")
		c.send(parse("SELECT missing"), syncMessage).expect("ERROR 42703", "Ready E")
		c.send(parse("SELECT 1"), syncMessage).expect("ERROR 25P02", "Ready E")
		c.send(bindNamed("", "s"), syncMessage).expect("ERROR 25P02", "Ready E")
		c.send(parse("COMMIT"), bind(), execute, bindNamed("", "s"), execute, syncMessage).
			expect(parsed, bound, "ROLLBACK", bound, "Row 1", "SELECT 1", "Ready I")
	})
}

func TestPreparedStatementAfterDDL(t *testing.T) {
	withTable(t, func(t *testing.T, c *client, other *harness.Conn) {
		c.send(&pgproto3.Parse{Name: "all", Query: "SELECT * FROM t"}, &pgproto3.Parse{Name: "one", Query: "SELECT v FROM t WHERE id = 1"},
			syncMessage).
			expect(parsed, parsed, "Ready I")
		other.MustExec("DROP TABLE t; CREATE TABLE t (extra int, v text, id int); INSERT INTO t VALUES (0, 'new', 1)")
		c.send(bindNamed("", "one"), execute, bindNamed("", "all"), execute, syncMessage).
			expect(bound, "Row new", "SELECT 1", "ERROR 0A000", "Ready I")
		if c.failure.Routine != "RevalidateCachedQuery" {
			t.Errorf("got routine %q; drivers look for RevalidateCachedQuery", c.failure.Routine)
		}
	})
}
