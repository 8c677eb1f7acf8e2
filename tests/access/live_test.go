package access

import (
	"strings"
	"testing"

	"github.com/eddydb/eddy/tests/harness"
)

// cast is a server on which alice owns the table s.t, and bob and carol may use its schema.
type cast struct {
	*harness.Eddy
	admin, alice, bob, carol *harness.Conn
}

func newCast(t *testing.T) *cast {
	c := &cast{Eddy: harness.StartEddy(t)}
	c.Connect(t).MustExec(`CREATE USER alice; CREATE USER bob; CREATE USER carol; CREATE ROLE staff;
		CREATE SCHEMA s AUTHORIZATION alice CREATE TABLE t (id int PRIMARY KEY); GRANT USAGE ON SCHEMA s TO bob, carol`)
	c.connect(t)
	return c
}

func (c *cast) connect(t *testing.T) {
	c.admin, c.alice, c.bob, c.carol = c.Connect(t), c.As("alice", "").Connect(t), c.As("bob", "").Connect(t), c.As("carol", "").Connect(t)
}

func expectAdded(t *testing.T, conn *harness.Conn, id, want string) {
	t.Helper()
	var got string
	for _, diff := range conn.Rows("FETCH SUBSCRIPTION " + id) {
		got += diff[3]
	}
	if got != want {
		t.Fatalf("subscription %s added %q, want %q", id, got, want)
	}
}

func TestSubscriptionFollowsItsPrivileges(t *testing.T) {
	for name, way := range map[string]struct{ setup, grant, revoke string }{
		"table": {"", "GRANT SELECT ON s.t TO bob", "REVOKE SELECT ON s.t FROM bob"},
		"schema": {
			"GRANT SELECT ON s.t TO bob; REVOKE USAGE ON SCHEMA s FROM bob", "GRANT USAGE ON SCHEMA s TO bob",
			"REVOKE USAGE ON SCHEMA s FROM bob",
		},
		"membership": {"GRANT SELECT ON s.t TO staff", "GRANT staff TO bob", "REVOKE staff FROM bob"},
		"group":      {"GRANT staff TO bob", "GRANT pg_read_all_data TO staff", "REVOKE pg_read_all_data FROM staff"},
		"inheriting": {"GRANT alice TO bob; ALTER ROLE bob NOINHERIT", "ALTER ROLE bob INHERIT", "ALTER ROLE bob NOINHERIT"},
		"superuser":  {"", "ALTER ROLE bob SUPERUSER", "ALTER ROLE bob NOSUPERUSER"},
		"database": {
			"GRANT SELECT ON s.t TO pg_database_owner", "ALTER DATABASE postgres OWNER TO bob", "ALTER DATABASE postgres OWNER TO carol",
		},
	} {
		t.Run(name, func(t *testing.T) {
			c := newCast(t)
			c.admin.MustExec("INSERT INTO s.t VALUES (1);" + way.setup)
			const query = "SUBSCRIBE SELECT id FROM s.t"
			owners := c.alice.Value(query)
			for _, sql := range []string{query, "EXPLAIN " + query, "SUBSCRIBE TO s.t", "COPY (" + query + ") TO STDOUT"} {
				c.bob.ExpectError("42501", sql)
			}
			c.admin.MustExec(way.grant)
			rows, events := c.bob.Value(query), c.bob.Value("SUBSCRIBE TO s.t")
			expectAdded(t, c.bob, rows, "[[1]]")

			waiting := c.bob.StartBlocked("FETCH SUBSCRIPTION " + rows + " WAIT '1 hour'")
			c.admin.MustExec("INSERT INTO s.t VALUES (3); DELETE FROM s.t WHERE id = 3")
			c.admin.MustExec(way.revoke + "; INSERT INTO s.t VALUES (2)")
			waiting.ExpectError("42501")
			expectAdded(t, c.alice, owners, "[[1]][[2]]")
			for range 2 {
				for _, sql := range []string{
					"FETCH SUBSCRIPTION " + rows + " AFTER 0", "FETCH SUBSCRIPTION " + events,
					"SELECT * FROM eddy.consume(" + events + ")",
				} {
					c.bob.ExpectError("42501", sql)
				}
				c.Restart()
				c.connect(t)
			}

			c.admin.MustExec(way.grant)
			expectAdded(t, c.bob, rows, "[[1],[2]]")
			c.bob.ExpectRows("SELECT op FROM eddy.consume("+events+", 2)", "insert", "delete")
		})
	}
}

func TestSubscribedViewReadsAsItsOwner(t *testing.T) {
	c := newCast(t)
	c.admin.MustExec(`GRANT SELECT ON s.t TO staff; GRANT staff TO carol;
		CREATE VIEW v WITH (security_barrier) AS SELECT id, current_user FROM s.t; ALTER VIEW v OWNER TO carol;
		GRANT SELECT ON v TO alice, bob`)
	alices, bobs := c.alice.Value("SUBSCRIBE SELECT * FROM v"), c.bob.Value("SUBSCRIBE SELECT * FROM v")
	c.alice.MustExec("INSERT INTO s.t VALUES (1)")
	expectAdded(t, c.alice, alices, `[][[1,"alice"]]`)
	expectAdded(t, c.bob, bobs, `[][[1,"bob"]]`)
	c.admin.MustExec("REVOKE staff FROM carol")
	c.bob.ExpectError("42501", "FETCH SUBSCRIPTION "+bobs)
}

func TestSubscriptionBelongsToItsRole(t *testing.T) {
	c := newCast(t)
	rows, events := c.alice.Value("SUBSCRIBE (name 'n', group 'g') SELECT * FROM s.t"), c.alice.Value("SUBSCRIBE (name 'e') TO s.t")
	c.bob.Value("SUBSCRIBE (name 'n') SELECT 1")
	for _, other := range []*harness.Conn{c.bob, c.admin} {
		for _, sql := range []string{
			"FETCH SUBSCRIPTION " + rows, "FETCH SUBSCRIPTION " + events, "UNSUBSCRIBE " + rows, "UNSUBSCRIBE GROUP 'g'",
			"SELECT * FROM eddy.consume(" + events + ")", "SELECT * FROM eddy.consume('e')",
		} {
			other.ExpectError("42704", sql)
		}
		other.ExpectRows("FETCH SUBSCRIPTION GROUP 'g'")
	}
	const listing = "SELECT owner, name FROM eddy.subscriptions"
	c.bob.ExpectRows(listing, "bob|n")
	c.admin.MustExec("ALTER ROLE alice RENAME TO alicia; CREATE USER alice; DROP OWNED BY bob; DROP ROLE bob")
	c.As("alice", "").Connect(t).ExpectError("42704", "FETCH SUBSCRIPTION "+rows)
	c.admin.ExpectRows(listing, "alicia|n", "alicia|e")
	expectAdded(t, c.alice, rows, "[]")
	c.admin.MustExec("SET ROLE alicia; UNSUBSCRIBE " + events)
}

func TestChangeLogShowsReadableTables(t *testing.T) {
	c := newCast(t)
	c.admin.MustExec("ENABLE CDC; CREATE TABLE open (id int); GRANT ALL ON open TO PUBLIC")
	live := c.bob.Value("SUBSCRIBE SELECT table_name FROM eddy.changes")
	c.alice.MustExec("INSERT INTO s.t VALUES (1)")
	c.admin.MustExec("SET ROLE carol; INSERT INTO open VALUES (2); RESET ROLE")
	expect := func(conn *harness.Conn, want ...string) {
		t.Helper()
		conn.ExpectRows("SELECT table_name, role_name FROM eddy.changes", want...)
		conn.ExpectRows("SELECT table_name, role_name FROM eddy.changes_since(0)", want...)
	}
	expect(c.alice, "s.t|alice", "open|carol")
	expect(c.bob, "open|carol")
	c.bob.ExpectRows("SELECT min(seq) FROM eddy.changes WHERE 1 / (new_row->>'id' <> '1')::int = 1", "2")
	expectAdded(t, c.bob, live, `[][["open"]]`)
	c.alice.MustExec("GRANT SELECT ON s.t TO bob")
	expect(c.bob, "open|carol")
	expectAdded(t, c.bob, live, "")

	c.admin.MustExec("DROP TABLE s.t; CREATE TABLE s.t (id int); GRANT SELECT ON s.t TO carol")
	expect(c.carol, "open|carol")
	expect(c.alice, "s.t|alice", "open|carol", "s.t|postgres")
}

func TestRowLevelSubscriptionGetsNothingOfANamesake(t *testing.T) {
	c := newCast(t)
	c.alice.MustExec("GRANT SELECT ON s.t TO bob")
	fetch := "FETCH SUBSCRIPTION " + c.bob.Value("SUBSCRIBE TO s.t")
	c.alice.MustExec("INSERT INTO s.t VALUES (1); DROP TABLE s.t; CREATE TABLE s.t (secret int); INSERT INTO s.t VALUES (2)")
	c.bob.ExpectError("42501", fetch)
	c.alice.MustExec("DROP TABLE s.t")
	if got := c.bob.Rows(fetch); len(got) != 2 || got[0][7] != `{"id":1}` || got[1][4] != "truncate" {
		t.Errorf("got %q", got)
	}
}

func TestCaptureIsForOwners(t *testing.T) {
	c := newCast(t)
	c.alice.MustExec("GRANT ALL ON s.t TO bob")
	for _, sql := range []string{"ENABLE CDC ON s.t", "DISABLE CDC ON s.t"} {
		c.bob.ExpectError("42501", sql)
		c.alice.MustExec(sql)
	}
	c.admin.MustExec("ALTER DATABASE postgres OWNER TO carol; ENABLE CDC")
	for _, sql := range []string{"DISABLE CDC ON s.t", "ENABLE CDC ON s.t WITH (capacity = 1)", "ENABLE CDC", "DISABLE CDC"} {
		c.alice.ExpectError("42501", sql)
		c.carol.MustExec(sql)
	}
}

func TestSinksBackupsAndServerFiles(t *testing.T) {
	c := newCast(t)
	c.admin.MustExec("ALTER DATABASE postgres OWNER TO alice; GRANT pg_read_all_data TO alice")
	for _, sql := range []string{
		"CREATE SINK out FOR s.t TO 'stdout'", "ALTER SINK out PAUSE", "SELECT * FROM eddy.sinks", "SHOW SINKS",
		"DROP SINK IF EXISTS out", "BACKUP",
	} {
		c.alice.ExpectError("42501", sql)
		c.admin.MustExec(sql)
	}
	c.alice.ExpectError("42P01", "SELECT * FROM eddy_internal.sinks")
	for _, sql := range []string{"COPY s.t FROM 'rows.csv'", "COPY s.t TO 'rows.csv'", "COPY s.t FROM PROGRAM 'true'"} {
		c.admin.ExpectError("0A000", sql)
	}
}

func TestCopyIn(t *testing.T) {
	c := newCast(t)
	load := func() error {
		_, err := c.bob.PgConn().CopyFrom(t.Context(), strings.NewReader("1\n"), "COPY s.t FROM STDIN WHERE id > 0")
		return err
	}
	if err := load(); harness.SQLState(err) != "42501" {
		t.Fatalf("got %v", err)
	}
	c.alice.MustExec("GRANT INSERT ON s.t TO bob")
	if err := load(); err != nil {
		t.Fatal(err)
	}
	c.alice.ExpectRows("SELECT * FROM s.t", "1")
}

func TestTaskRunsAsItsOwner(t *testing.T) {
	c := newCast(t)
	c.bob.ExpectError("42501", "SCHEDULE 'spy' ON CHANGE OF s.t AS 'SELECT 1'")
	c.bob.MustExec("SCHEDULE 'add' ONCE AFTER 0 AS 'RESET ROLE; INSERT INTO s.t VALUES (length(current_user || session_user))'")
	c.bob.MustExec("SCHEDULE 'rise' ONCE AFTER 0 AS 'SET SESSION AUTHORIZATION postgres'")
	const outcomes = "SELECT name, owner, run_count, last_error FROM eddy.tasks ORDER BY name"
	c.bob.AwaitRows(outcomes, "add|bob|1|permission denied for table t",
		`rise|bob|1|permission denied to set session authorization "postgres"`)
	c.alice.MustExec("GRANT INSERT ON s.t TO bob")
	c.admin.MustExec("UNSCHEDULE 'rise'; ALTER ROLE bob RENAME TO robert; ALTER SCHEDULE 'add' RUN NOW")
	c.admin.AwaitRows(outcomes, "add|robert|2|NULL")
	c.alice.ExpectRows("SELECT * FROM s.t", "12")

	c.alice.ExpectRows(outcomes)
	c.alice.ExpectRows("SELECT name FROM eddy.tasks WHERE sql::int = 0 UNION SELECT name FROM eddy.task_runs WHERE error::int = 0")
	c.bob.ExpectRows("SELECT count(*) FROM eddy.task_runs", "2")
	for _, sql := range []string{
		"ALTER SCHEDULE 'add' PAUSE", "SCHEDULE OR REPLACE 'add' EVERY 1 DAY AS 'SELECT 1'", "UNSCHEDULE IF EXISTS 'add'",
	} {
		c.alice.ExpectError("42501", sql)
		c.bob.MustExec(sql)
	}
}

func TestStoredRoleDoesNotChangeWhoATaskIs(t *testing.T) {
	c := newCast(t)
	c.admin.MustExec("ALTER DATABASE postgres SET role = alice; ALTER ROLE postgres SET lock_timeout = '7s'")
	c.Connect(t).ExpectRows("SELECT current_user", "alice")
	c.admin.MustExec(`CREATE TABLE seen (who name, timeout text);
		SCHEDULE 'look' ONCE AFTER 0 AS $$RESET ROLE; INSERT INTO seen VALUES (current_user, current_setting('lock_timeout'))$$`)
	c.admin.AwaitRows("TABLE seen", "postgres|7s")
}

func TestTaskKeepsItsOwner(t *testing.T) {
	c := newCast(t)
	c.admin.MustExec("SET ROLE staff; SCHEDULE 'daily' EVERY 1 DAY AS 'SELECT 1'; RESET ROLE; REASSIGN OWNED BY staff TO postgres")
	if err := c.admin.ExpectError("2BP01", "DROP ROLE staff"); err.Detail != "owner of task daily" {
		t.Errorf("got %+v", err)
	}
	c.admin.MustExec("DROP OWNED BY staff; DROP ROLE staff")
	c.admin.ExpectRows("SELECT name FROM eddy.tasks")
}

func TestDropRoleWaitsForWhatNamesIt(t *testing.T) {
	c := newCast(t)
	c.alice.MustExec("BEGIN; GRANT SELECT ON s.t TO staff")
	dropping := c.admin.StartBlocked("DROP ROLE staff")
	granting := c.Connect(t).StartBlocked("GRANT SELECT ON s.t TO bob")
	c.alice.MustExec("COMMIT")
	dropping.ExpectError("2BP01")
	granting.ExpectTag("GRANT")
	c.bob.ExpectRows("SELECT * FROM s.t")
	c.admin.MustExec("GRANT USAGE ON SCHEMA s TO staff; SET ROLE staff; SELECT * FROM s.t")
}

func TestRolesWithOneQueryGetTheirOwnRows(t *testing.T) {
	c := newCast(t)
	c.admin.MustExec(`CREATE TABLE notes (who text, n int); CREATE INDEX ON notes (who);
		CREATE VIEW mine AS SELECT n FROM notes WHERE who = current_user AND who || current_user <> ''; GRANT SELECT ON mine TO PUBLIC`)
	alices, bobs := c.alice.Value("SUBSCRIBE SELECT * FROM mine"), c.bob.Value("SUBSCRIBE SELECT * FROM mine")
	c.admin.MustExec("INSERT INTO notes VALUES ('alice', 1), ('bob', 2), ('robert', 3)")
	expectAdded(t, c.alice, alices, "[][[1]]")
	expectAdded(t, c.bob, bobs, "[][[2]]")
	c.admin.MustExec("ALTER ROLE bob RENAME TO robert")
	expectAdded(t, c.bob, bobs, "[[3]]")
}

func TestConcurrentGrantsCannotMakeACircle(t *testing.T) {
	c := newCast(t)
	c.admin.MustExec("BEGIN; GRANT alice TO bob")
	c.carol.MustExec("ALTER ROLE carol PASSWORD NULL")
	closing := c.Connect(t).StartBlocked("GRANT bob TO alice")
	c.admin.MustExec("COMMIT")
	closing.ExpectError("0LP01")
}
