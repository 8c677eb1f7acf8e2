package access

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/eddydb/eddy/tests/harness"
)

// newTenants has bob read s.notes, by the tenant in his claims.
func newTenants(t *testing.T) *cast {
	c := newCast(t)
	c.alice.MustExec(`CREATE TABLE s.notes (id int PRIMARY KEY, tenant text, body text);
		CREATE TABLE s.members (who text, tenant text, PRIMARY KEY (who, tenant));
		INSERT INTO s.notes VALUES (1, 'a', 'x'), (2, 'b', 'y'); INSERT INTO s.members VALUES ('u1', 'a'), ('u2', 'a'), ('u2', 'b');
		ALTER TABLE s.notes ENABLE ROW LEVEL SECURITY; GRANT ALL ON s.notes, s.members TO bob;
		CREATE POLICY p ON s.notes USING (tenant = eddy.jwt() ->> 'tenant')`)
	return c
}

const byMembership = "ALTER POLICY p ON s.notes USING (tenant IN (SELECT tenant FROM s.members WHERE who = eddy.uid()))"

func claim(conn *harness.Conn, user, tenant string) {
	conn.MustExec(fmt.Sprintf(`SET request.jwt.claims = '{"sub": "%s", "tenant": "%s"}'`, user, tenant))
}

// expectDiffs checks the rows that each pending diff adds and removes, and returns the commit of the last.
func expectDiffs(t *testing.T, conn *harness.Conn, id string, want ...string) (seq string) {
	t.Helper()
	var got []string
	for _, diff := range conn.Rows("FETCH SUBSCRIPTION " + id) {
		got = append(got, "+"+diff[3]+" -"+diff[4])
		seq = diff[1]
	}
	if !slices.Equal(got, want) {
		t.Fatalf("subscription %s gave %q, want %q", id, got, want)
	}
	return seq
}

func TestClaimsAreNullUntilSet(t *testing.T) {
	conn := harness.StartEddy(t).Connect(t)
	conn.ExpectRows("SELECT eddy.jwt(), eddy.uid()", "NULL|NULL")
	claim(conn, "u1", "a")
	conn.ExpectRows("SELECT eddy.jwt() -> 'tenant', eddy.uid()", `"a"|u1`)
	conn.MustExec("RESET request.jwt.claims")
	conn.ExpectRows("SELECT eddy.jwt(), eddy.uid()", "NULL|NULL")
}

func TestSubscriptionKeepsItsClaims(t *testing.T) {
	c := newTenants(t)
	claim(c.bob, "u1", "a")
	id := c.bob.Value("SUBSCRIBE SELECT id, eddy.uid() FROM s.notes")
	claim(c.bob, "u2", "b")
	expectDiffs(t, c.bob, id, `+[[1,"u1"]] -[]`)
	c.bob.ExpectError("42704", "SUBSCRIBE SELECT current_setting('app.missing')")
	c.bob.ExpectError("0A000", "SUBSCRIBE SELECT current_setting('work_mem')")
	c.Restart()
	c.connect(t)
	expectDiffs(t, c.bob, id, `+[[1,"u1"]] -[]`)
}

func TestSubscriptionCallsFunctionsOfSeveralColumns(t *testing.T) {
	c := newTenants(t)
	plain := c.bob.Value(`SUBSCRIBE SELECT * FROM jsonb_each_text('{"k": "v"}')`)
	expectDiffs(t, c.bob, plain, `+[["k","v"]] -[]`)
	for _, user := range []string{"u1", "u2"} {
		claim(c.bob, user, "a")
		id := c.bob.Value(`SUBSCRIBE SELECT value, tenant
			FROM jsonb_each_text(eddy.jwt()), jsonb_to_record(eddy.jwt()) r (tenant text) WHERE key = 'sub'`)
		expectDiffs(t, c.bob, id, `+[["`+user+`","a"]] -[]`)
	}
}

func TestLostMembershipTakesItsRowsInTheSameCommit(t *testing.T) {
	c := newTenants(t)
	c.alice.MustExec(byMembership + "; CREATE INDEX ON s.notes (tenant)")
	claim(c.bob, "u2", "")
	notes, members := c.bob.Value("SUBSCRIBE SELECT id FROM s.notes ORDER BY id"), c.bob.Value("SUBSCRIBE SELECT count(*) FROM s.members")
	expectDiffs(t, c.bob, notes, "+[[1],[2]] -[]")
	expectDiffs(t, c.bob, members, "+[[3]] -[]")
	c.alice.MustExec("DELETE FROM s.members WHERE who = 'u2' AND tenant = 'b'; INSERT INTO s.notes VALUES (3, 'b')")
	left := expectDiffs(t, c.bob, notes, "+[] -[[2]]")
	deleted := expectDiffs(t, c.bob, members, "+[[2]] -[[3]]")
	if left != deleted {
		t.Errorf("the rows left in commit %s, and the membership in %s", left, deleted)
	}

	// Another tenant's writes are not routed to it.
	c.alice.MustExec("INSERT INTO s.notes VALUES (4, 'c')")
	expectDiffs(t, c.bob, notes)
	c.admin.ExpectRows("SELECT mode, runs, steps FROM eddy.subscriptions WHERE id = "+notes, "incremental|1|1")
}

func TestUsersShareAStateUntilAPolicyTellsThemApart(t *testing.T) {
	c := newTenants(t)
	subscribe := func(user, tenant string) string {
		claim(c.bob, user, tenant)
		return c.bob.Value("SUBSCRIBE SELECT id FROM s.notes ORDER BY id")
	}
	first := subscribe("u1", "a")
	c.alice.MustExec("INSERT INTO s.notes VALUES (3, 'a')")
	expectDiffs(t, c.bob, first, "+[[1]] -[]", "+[[3]] -[]")
	second, third, other := subscribe("u2", "a"), subscribe("u3", "a"), subscribe("u4", "b")
	c.admin.ExpectRows("SELECT steps FROM eddy.subscriptions ORDER BY id", "1", "1", "1", "0")

	c.alice.MustExec(byMembership)
	c.alice.MustExec("INSERT INTO s.notes VALUES (4, 'b')")
	expectDiffs(t, c.bob, first)
	expectDiffs(t, c.bob, second, "+[[1],[3]] -[]", "+[[2]] -[]", "+[[4]] -[]")
	expectDiffs(t, c.bob, third, "+[[1],[3]] -[]", "+[] -[[1],[3]]")
	expectDiffs(t, c.bob, other, "+[[2]] -[]", "+[] -[[2]]")
}

func TestMembersShareAStateUntilTheirMembershipsDiffer(t *testing.T) {
	c := newTenants(t)
	c.alice.MustExec(byMembership + "; INSERT INTO s.members VALUES ('u3', 'a'), ('u4', 'a')")
	ids := map[string]string{}
	for _, user := range []string{"u1", "u2", "u3", "u4"} {
		claim(c.bob, user, "")
		ids[user] = c.bob.Value("SUBSCRIBE SELECT count(*) FROM s.notes")
		c.alice.MustExec("UPDATE s.notes SET body = body || '!'")
		c.bob.Rows("FETCH SUBSCRIPTION " + ids[user])
	}
	c.admin.ExpectRows("SELECT steps FROM eddy.subscriptions WHERE id <> "+ids["u2"], "4", "4", "4")

	c.alice.MustExec("DELETE FROM s.members WHERE who = 'u3'; INSERT INTO s.notes VALUES (3, 'a')")
	c.alice.MustExec("UPDATE s.members SET tenant = 'b' WHERE who = 'u1'") // with whose claims the query runs
	c.alice.MustExec("INSERT INTO s.notes VALUES (4, 'a')")
	expectDiffs(t, c.bob, ids["u1"], "+[[2]] -[[1]]", "+[[1]] -[[2]]")
	expectDiffs(t, c.bob, ids["u3"], "+[[0]] -[[1]]")
	expectDiffs(t, c.bob, ids["u4"], "+[[2]] -[[1]]", "+[[3]] -[[2]]")

	// A membership that changes while the query cannot be planned counts afterwards.
	c.alice.MustExec("REVOKE SELECT ON s.notes FROM bob")
	c.bob.ExpectError("42501", "FETCH SUBSCRIPTION "+ids["u4"])
	c.alice.MustExec("DELETE FROM s.members WHERE who = 'u4'")
	c.alice.MustExec("GRANT SELECT ON s.notes TO bob")
	expectDiffs(t, c.bob, ids["u4"], "+[[0]] -[[3]]")
}

func TestSharedStateIsSplitWhenRowSecurityIsEnabled(t *testing.T) {
	c := newTenants(t)
	c.alice.MustExec("ALTER TABLE s.notes DISABLE ROW LEVEL SECURITY")
	ids := map[string]string{}
	for _, tenant := range []string{"c", "a", "b"} {
		claim(c.bob, "u1", tenant)
		ids[tenant] = c.bob.Value("SUBSCRIBE SELECT id FROM s.notes ORDER BY id")
		expectDiffs(t, c.bob, ids[tenant], "+[[1],[2]] -[]")
	}
	c.bob.MustExec("UNSUBSCRIBE " + ids["c"]) // with whose claims the query ran
	c.alice.MustExec("ALTER TABLE s.notes ENABLE ROW LEVEL SECURITY")
	expectDiffs(t, c.bob, ids["a"], "+[] -[[2]]")
	expectDiffs(t, c.bob, ids["b"], "+[] -[[1]]")
}

func TestEventsShowOnlyVisibleRows(t *testing.T) {
	c := newTenants(t)
	c.alice.MustExec(byMembership + "; ENABLE CDC ON s.notes")
	claim(c.bob, "u1", "")
	fetched, consumed := c.bob.Value("SUBSCRIBE TO s.notes"), c.bob.Value("SUBSCRIBE TO s.notes")
	counted := c.bob.Value("SUBSCRIBE SELECT count(*) FROM eddy.changes")
	c.alice.MustExec(`INSERT INTO s.notes VALUES (3, 'a'); UPDATE s.notes SET tenant = 'b', id = 9 WHERE id = 1;
		UPDATE s.notes SET tenant = 'a', id = 8 WHERE id = 2; UPDATE s.notes SET body = 'z' WHERE id = 3; DELETE FROM s.notes WHERE id = 9`)
	want := []string{"insert|3|NULL|a", "delete|1|a|NULL", "insert|8|NULL|a", "update|3|a|a"}
	const shown = "SELECT op, key ->> 'id', old_row ->> 'tenant', new_row ->> 'tenant' FROM "
	c.bob.ExpectRows("SELECT pending FROM eddy.subscriptions WHERE id = "+fetched, "4")
	for _, source := range []string{"eddy.changes", "eddy.changes_since(0)", "eddy.consume(" + consumed + ")"} {
		c.bob.ExpectRows(shown+source, want...)
	}
	var ends []string
	for _, event := range c.bob.Rows("FETCH SUBSCRIPTION " + fetched) {
		ends = append(ends, event[4]+" "+event[len(event)-1])
	}
	if !slices.Equal(ends, []string{"insert f", "delete f", "insert f", "update t"}) {
		t.Errorf("fetched %q", ends)
	}

	// Hidden events do not hold the log back.
	c.alice.MustExec("INSERT INTO s.notes VALUES (10, 'b')")
	c.bob.ExpectRows("FETCH SUBSCRIPTION " + fetched)
	c.bob.ExpectRows("SELECT seq = eddy.cdc_latest_seq() FROM eddy.subscriptions WHERE id = "+fetched, "t")

	c.alice.MustExec("DELETE FROM s.members")
	c.bob.ExpectRows(shown + "eddy.changes")
	expectDiffs(t, c.bob, counted, "+[[0]] -[]", "+[[4]] -[[0]]", "+[[0]] -[[4]]")
	c.alice.MustExec("DROP TABLE s.notes")
	c.bob.ExpectRows(shown + "eddy.changes WHERE op <> 'truncate'")
}

func TestEventsFromBeforeAColumnAreHidden(t *testing.T) {
	c := newTenants(t)
	c.alice.MustExec("ENABLE CDC ON s.notes; INSERT INTO s.notes VALUES (3, 'b')")
	c.alice.MustExec("ALTER TABLE s.notes ADD private boolean; ALTER POLICY p ON s.notes USING (private IS NOT true)")
	c.alice.MustExec("INSERT INTO s.notes VALUES (4, 'b')")
	c.bob.ExpectRows("SELECT key ->> 'id' FROM eddy.changes", "4")
}

func TestNothingTellsOfAHiddenRow(t *testing.T) {
	c := newTenants(t)
	c.alice.MustExec(byMembership)
	claim(c.bob, "u1", "")
	explain := func(guess string) string {
		return fmt.Sprint(c.bob.Rows("EXPLAIN (ANALYZE, TIMING off, SUMMARY off) SELECT FROM s.notes WHERE body = '" + guess + "'"))
	}
	right, wrong := explain("y"), explain("n")
	if right != wrong {
		t.Errorf("EXPLAIN ANALYZE tells %s from %s", right, wrong)
	}
	for _, rewrites := range []string{"on", "off"} {
		c.bob.MustExec("SET eddy.rewrites = " + rewrites)
		c.bob.ExpectRows("SELECT id FROM s.notes WHERE body = 'y' AND tenant < (1 / (length(eddy.uid()) - 2))::text")
		c.bob.ExpectRows("SELECT id FROM s.notes WHERE CASE WHEN body = 'y' THEN 1 / (length(eddy.uid()) - 2) END = 1")
	}
	c.bob.ExpectError("42501", "INSERT INTO s.notes VALUES (2, 'a') ON CONFLICT (id) DO UPDATE SET id = 2 WHERE notes.body::int = 1")

	id := c.bob.Value("SUBSCRIBE SELECT id FROM s.notes WHERE 1 / (ascii(body) - ascii('y')) < 9")
	c.alice.MustExec("INSERT INTO s.notes VALUES (3, 'b', 'y'); INSERT INTO s.members VALUES ('u1', 'c')")
	expectDiffs(t, c.bob, id, "+[[1]] -[]")
	c.admin.ExpectRows("SELECT runs FROM eddy.subscriptions", "1")
	c.bob.ExpectRows("SELECT mode, bytes, lag, steps, runs FROM eddy.subscriptions", "NULL|NULL|NULL|NULL|NULL")
}

// A query whose flow fails is run whole, so its count of runs tells whether the cast has met a hidden row.
func TestLiveJoinsAndLimitsWaitForThePolicy(t *testing.T) {
	for _, policy := range []string{
		"tenant = eddy.jwt() ->> 'tenant'", "tenant IN (SELECT tenant FROM s.members WHERE who = eddy.uid())",
		"NOT EXISTS (SELECT FROM s.members m WHERE who = eddy.uid() AND m.tenant <> notes.tenant)",
		"id < 0 OR EXISTS (SELECT FROM s.members m WHERE who = eddy.uid() AND m.tenant = notes.tenant)",
	} {
		c := newTenants(t)
		c.alice.MustExec(`UPDATE s.notes SET body = '1' WHERE id = 1; CREATE INDEX ON s.notes (tenant); GRANT SELECT ON s.t TO bob;
			INSERT INTO s.t VALUES (1), (2); ALTER POLICY p ON s.notes USING (` + policy + ")")
		claim(c.bob, "u1", "a")
		for _, query := range []string{
			"SELECT t.id FROM s.t JOIN s.notes ON body::int = t.id", "SELECT t.id FROM s.t FULL JOIN s.notes ON body::int = t.id",
			"SELECT id FROM s.t WHERE id NOT IN (SELECT body::int FROM s.notes)", "SELECT id FROM s.notes ORDER BY body::int, id LIMIT 1",
			"SELECT (SELECT max(id) FROM s.notes WHERE body::int = t.id) FROM s.t",
			"SELECT x.id FROM s.notes x JOIN s.notes y ON x.id = y.id AND x.body::int = y.body::int",
			"SELECT n FROM (SELECT body::int AS n FROM s.notes) x LEFT JOIN s.t ON n = id",
		} {
			c.bob.MustExec("SUBSCRIBE " + query)
		}
		c.alice.MustExec("INSERT INTO s.notes VALUES (3, 'b', 'z'), (4, 'a', '2'); INSERT INTO s.t VALUES (3)")
		for _, id := range c.bob.Rows("SELECT id FROM eddy.subscriptions") {
			c.bob.Rows("FETCH SUBSCRIPTION " + id[0])
		}
		c.admin.ExpectRows("SELECT query FROM eddy.subscriptions WHERE runs > 1")
	}
}

func TestRowThatIsHiddenWhileItIsAwaitedIsLeftAlone(t *testing.T) {
	for _, sql := range []string{"UPDATE s.notes SET body = 'mine'", "DELETE FROM s.notes", "SELECT FROM s.notes FOR UPDATE"} {
		c := newTenants(t)
		c.alice.MustExec(byMembership)
		claim(c.bob, "u1", "")
		c.alice.MustExec("BEGIN; UPDATE s.notes SET tenant = 'b'")
		waiting := c.bob.StartBlocked(sql)
		c.alice.MustExec("COMMIT")
		waiting.ExpectTag(strings.Fields(sql)[0] + " 0")
	}
}

func TestOldSnapshotGetsNoWayAroundNewPolicies(t *testing.T) {
	c := newCast(t)
	c.alice.MustExec("GRANT ALL ON s.t TO bob; INSERT INTO s.t VALUES (1)")
	c.bob.MustExec("BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT 1 FROM pg_class LIMIT 1")
	c.alice.MustExec("ALTER TABLE s.t ENABLE ROW LEVEL SECURITY; CREATE POLICY p ON s.t USING (true)")
	c.bob.ExpectRows("SELECT id FROM s.t")
	c.bob.MustExec("COMMIT; BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT 1 FROM pg_class LIMIT 1")
	c.alice.MustExec("ALTER POLICY p ON s.t USING (false)")
	c.bob.ExpectError("40001", "INSERT INTO s.t VALUES (2)")
}
