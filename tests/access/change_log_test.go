package access

import (
	"testing"

	"github.com/eddydb/eddy/tests/harness"
)

// expectIDs checks the rows that a role sees inserted in the log, by each way of reading it as a table.
func expectIDs(conn *harness.Conn, want ...string) {
	for _, source := range []string{"eddy.changes", "eddy.changes_since(0)", "logged"} {
		conn.ExpectRows("SELECT new_row->>'id' FROM "+source+" WHERE op = 'insert'", want...)
	}
}

func newLoggedCast(t *testing.T) *cast {
	c := newCast(t)
	c.admin.MustExec("ENABLE CDC; CREATE VIEW logged AS SELECT * FROM eddy.changes; GRANT SELECT ON logged TO PUBLIC")
	return c
}

func TestEventsAreForThoseWhoCouldReadThem(t *testing.T) {
	for name, way := range map[string]struct{ setup, grant, revoke string }{
		"table":  {"", "GRANT SELECT ON s.t TO bob", "REVOKE SELECT ON s.t FROM bob"},
		"public": {"", "GRANT SELECT ON s.t TO PUBLIC", "REVOKE SELECT ON s.t FROM PUBLIC"},
		"schema": {
			"GRANT SELECT ON s.t TO bob; REVOKE USAGE ON SCHEMA s FROM bob", "GRANT USAGE ON SCHEMA s TO bob",
			"REVOKE USAGE ON SCHEMA s FROM bob",
		},
		"membership": {"GRANT SELECT ON s.t TO staff", "GRANT staff TO bob", "REVOKE staff FROM bob"},
		"all data":   {"", "GRANT pg_read_all_data TO bob", "REVOKE pg_read_all_data FROM bob"},
		"owner":      {"", "ALTER TABLE s.t OWNER TO bob", "ALTER TABLE s.t OWNER TO alice"},
	} {
		t.Run(name, func(t *testing.T) {
			c := newLoggedCast(t)
			c.admin.MustExec(way.setup + "; INSERT INTO s.t VALUES (1)")
			live := c.bob.Value("SUBSCRIBE SELECT new_row->'id' FROM logged")
			c.admin.MustExec("INSERT INTO s.t VALUES (2); " + way.grant + "; INSERT INTO s.t VALUES (3)")
			c.admin.MustExec("INSERT INTO s.t VALUES (4)")
			expectIDs(c.bob, "3", "4")
			expectAdded(t, c.bob, live, "[][[3]][[4]]")
			c.bob.ExpectError("55000", "FETCH SUBSCRIPTION "+c.bob.Value("SUBSCRIBE TO s.t")+" AFTER 1")
			c.bob.ExpectError("55000", "FETCH SUBSCRIPTION "+c.bob.Value("SUBSCRIBE TO s.t AFTER 1"))
			c.bob.ExpectRows("SELECT seq FROM eddy.consume("+c.bob.Value("SUBSCRIBE TO s.t AFTER 0")+")", "3", "4")

			c.admin.MustExec(way.revoke)
			expectIDs(c.bob)
			if got := c.bob.Rows("FETCH SUBSCRIPTION " + live); len(got) != 1 || len(got[0][4]) != len("[[3],[4]]") {
				t.Errorf("the live query got %q", got)
			}
			c.admin.MustExec("INSERT INTO s.t VALUES (5)")
			c.admin.MustExec(way.grant)
			c.Restart()
			c.connect(t)
			expectIDs(c.bob, "3", "4")

			c.admin.MustExec(way.revoke + "; DROP TABLE s.t")
			expectIDs(c.bob)
			expectIDs(c.admin, "1", "2", "3", "4", "5")
		})
	}
}

func TestFormerSuperuserKeepsOnlyWhatItIsGranted(t *testing.T) {
	c := newLoggedCast(t)
	c.admin.MustExec("INSERT INTO s.t VALUES (1); ALTER ROLE bob SUPERUSER; INSERT INTO s.t VALUES (2)")
	expectIDs(c.bob, "1", "2")
	c.admin.MustExec("ALTER ROLE bob NOSUPERUSER")
	expectIDs(c.bob)
	c.admin.MustExec("GRANT SELECT ON s.t TO bob")
	expectIDs(c.bob, "2")
}

func TestGranteeSeesNothingOfADroppedColumn(t *testing.T) {
	c := newLoggedCast(t)
	c.admin.MustExec("ALTER TABLE s.t ADD secret text, ADD other text; INSERT INTO s.t VALUES (1, 'a', 'b')")
	c.admin.MustExec("ALTER TABLE s.t DROP secret; GRANT SELECT ON s.t TO bob")
	c.admin.MustExec("REVOKE SELECT ON s.t FROM bob; ALTER TABLE s.t DROP other, OWNER TO carol")
	c.carol.ExpectRows("SELECT seq FROM eddy.changes")
	c.carol.MustExec("GRANT SELECT ON s.t TO bob")
	c.bob.ExpectRows("SELECT seq FROM eddy.changes")
}

func TestWhatCommitsAfterAGrantIsSeen(t *testing.T) {
	c := newLoggedCast(t)
	c.alice.MustExec("BEGIN; INSERT INTO s.t VALUES (1)")
	c.admin.MustExec("GRANT SELECT ON s.t TO bob")
	c.alice.MustExec("COMMIT")
	c.alice.MustExec("REVOKE ALL ON s.t FROM bob; INSERT INTO s.t VALUES (2); GRANT SELECT ON s.t TO bob")
	expectIDs(c.bob, "1", "2")
}

func TestReaderIsToldOfEventsThatItMayNotSee(t *testing.T) {
	c := newCast(t)
	c.alice.MustExec("GRANT SELECT ON s.t TO bob")
	fetch := "FETCH SUBSCRIPTION " + c.bob.Value("SUBSCRIBE TO s.t")
	consume := "SELECT seq FROM eddy.consume(" + c.bob.Value("SUBSCRIBE TO s.t") + ")"
	c.alice.MustExec("INSERT INTO s.t VALUES (1)")
	c.alice.MustExec("REVOKE SELECT ON s.t FROM bob; INSERT INTO s.t VALUES (2)")
	c.alice.MustExec("GRANT SELECT ON s.t TO bob; INSERT INTO s.t VALUES (3)")
	c.bob.ExpectRows(consume, "1")
	c.bob.ExpectError("55000", consume)
	if got := c.bob.Rows(fetch); len(got) != 1 {
		t.Errorf("got %q, want the first event", got)
	}
	c.bob.ExpectError("55000", fetch)
	c.bob.ExpectRows(fetch + " AFTER 3")

	c.alice.MustExec("INSERT INTO s.t VALUES (4)")
	c.alice.MustExec("REVOKE SELECT ON s.t FROM bob; DROP TABLE s.t")
	c.bob.ExpectError("55000", fetch)
}
