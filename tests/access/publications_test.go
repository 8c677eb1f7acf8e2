package access

import (
	"fmt"
	"strings"
	"testing"

	"github.com/eddydb/eddy/tests/harness"
)

// takeDefinition drops the one publication that a role sees, and returns its name and its definition.
func takeDefinition(conn *harness.Conn) (name, definition string) {
	name = conn.Value("SELECT pubname FROM pg_publication")
	definition = conn.Value(`SELECT coalesce(obj_description(oid, 'pg_publication'), (SELECT label FROM pg_seclabels)) FROM pg_publication`)
	conn.MustExec("DROP PUBLICATION " + name)
	return name, definition
}

func restoring(name, owner, definition string) string {
	return fmt.Sprintf(`CREATE PUBLICATION %[1]s WITH (publish = ''); ALTER PUBLICATION %[1]s OWNER TO %[2]s;
		COMMENT ON PUBLICATION %[1]s IS $json$%[3]s$json$`, name, owner, definition)
}

func TestADefinitionGivesNoMoreThanItsStatementWould(t *testing.T) {
	c := newCast(t)
	for _, create := range []string{
		"SET ROLE alice; SCHEDULE 'job' EVERY 1 HOUR AS 'SELECT 1'",
		"SET ROLE alice; SUBSCRIBE (name = 'query') SELECT * FROM s.t",
		"CREATE SINK hook TO 'http://127.0.0.1:9/'",
	} {
		c.admin.MustExec(create + "; RESET ROLE")
		c.bob.ExpectRows(`SELECT pubname FROM pg_publication UNION ALL SELECT label FROM pg_seclabel
			UNION ALL SELECT description FROM pg_description WHERE classoid = 'pg_publication'::regclass`)
		c.bob.ExpectError("42704", "DROP PUBLICATION "+c.admin.Value("SELECT pubname FROM pg_publication"))
		name, definition := takeDefinition(c.admin)
		c.bob.ExpectError("42501", restoring(name, "bob", definition))
		c.bob.ExpectError("42501", restoring(name, "alice", definition))
		c.admin.ExpectError("42501", restoring(name, "bob", definition)) // as bob could have written it in PostgreSQL
		c.admin.MustExec(restoring(name, "postgres", definition))        // as under --no-owner
		if _, again := takeDefinition(c.admin); again != definition {
			t.Errorf("%s came back as %s", definition, again)
		}
	}
	c.bob.ExpectError("42501", restoring("eddy_capture", "bob", `{"all":true}`))
	c.bob.ExpectError("42501", restoring("eddy_capture", "bob", `{"tables":[{"schema":"s","name":"t"}]}`))
	c.alice.MustExec(restoring("eddy_capture", "alice", `{"tables":[{"schema":"s","name":"t"}]}`))
	c.alice.ExpectError("42501", "DROP PUBLICATION eddy_capture")
}

func TestForgedDefinitionsAreRefused(t *testing.T) {
	c := newCast(t)
	c.bob.MustExec("SCHEDULE 'job' EVERY 1 HOUR AS 'SELECT 1'")
	name, task := takeDefinition(c.bob)
	for _, forgery := range [][3]string{
		{`"owner":"bob"`, `"owner":"postgres"`, "42501"},
		{`"owner":"bob"`, `"owner":"nobody"`, "42704"},
		{`"owner":"bob"`, `"owner":"bob","session_user":"postgres"`, "42501"},
		{`"owner":"bob"`, `"owner":"bob","paused":false`, "22023"},
		{`"name":"job"`, `"name":"other"`, "22023"},
		{`"style":{`, `"style":{"role":"postgres",`, "22023"},
		{`"1 HOUR"`, `"1 FORTNIGHT"`, "22023"},
		{`"every":"1 HOUR"`, `"on_change":[{"schema":"s","name":"t"}]`, "42501"},
		{`SELECT 1`, `COMMIT`, "2D000"},
		{`SELECT 1`, `SELECT '\u0000'`, "22023"},
		{task, task + "; DROP TABLE s.t", "22023"},
	} {
		c.bob.ExpectError(forgery[2], restoring(name, "bob", strings.Replace(task, forgery[0], forgery[1], 1)))
	}

	c.bob.MustExec("SUBSCRIBE (name = 'mine') SELECT name FROM eddy.tasks")
	name, subscription := takeDefinition(c.bob)
	c.bob.ExpectError("22023", restoring(name, "bob", strings.ReplaceAll(subscription, `"schema":"eddy"`, `"schema":"eddy_internal"`)))
	c.bob.ExpectError("22023", restoring(name, "bob", strings.Replace(subscription, `"tick":1000000000`, `"tick":1`, 1)))
	subscription = strings.Replace(subscription, `"search_path":[`, `"search_path":["eddy_internal",`, 1)
	for _, query := range []string{"TABLE s.t", "TABLE eddy_internal.sinks", "TABLE sinks", "TABLE pg_authid", "DELETE FROM s.t"} {
		c.bob.MustExec(restoring(name, "bob", strings.Replace(subscription, "SELECT name FROM eddy.tasks", query, 1)))
		if rows, err := c.bob.TryRows("FETCH SUBSCRIPTION " + c.bob.Value("SELECT id FROM eddy.subscriptions")); err == nil {
			t.Errorf("%s gives %q", query, rows)
		}
		takeDefinition(c.bob)
	}
}

func TestPublicationsOfRowsAreRefused(t *testing.T) {
	c := newCast(t)
	for _, sql := range []string{
		"CREATE PUBLICATION p WITH (publish = '')", "CREATE PUBLICATION eddy_capture",
		"CREATE PUBLICATION eddy_capture FOR ALL TABLES WITH (publish = '')",
		"CREATE PUBLICATION eddy_capture WITH (publish = 'insert')", "SECURITY LABEL ON TABLE s.t IS 'x'",
		"SCHEDULE 'x' EVERY 1 HOUR AS $$SECURITY LABEL ON PUBLICATION eddy_sink IS '{}'$$",
	} {
		c.admin.ExpectError("0A000", sql)
	}
}

func TestASubscriptionsParametersAreDumped(t *testing.T) {
	c := newCast(t)
	c.admin.MustExec("CREATE TYPE mood AS ENUM ('calm'); INSERT INTO s.t VALUES (1), (2)")
	const subscribe = "SUBSCRIBE (name = 'p') SELECT id, $2::mood, $3::text, $4::float8 FROM s.t WHERE id = ANY ($1::int[])"
	params := []any{[]int{2}, "calm", nil, 0.10000000000000002}
	c.alice.Value(subscribe, params...)
	c.admin.MustExec("ALTER TYPE mood RENAME VALUE 'calm' TO 'easy'; ALTER TABLE s.t RENAME TO u")
	name, definition := takeDefinition(c.alice)
	c.alice.MustExec(restoring(name, "alice", definition))
	expectAdded(t, c.alice, c.alice.Value("SELECT id FROM eddy.subscriptions"), `[[2,"easy",null,0.10000000000000002]]`)
}

func TestALockedOutRolesTasksDoNotRun(t *testing.T) {
	for _, way := range []struct{ lock, unlock, failure string }{
		{"ALTER ROLE bob NOLOGIN", "ALTER ROLE bob LOGIN", `role "bob" is not permitted to log in`},
		{"REVOKE CONNECT ON DATABASE postgres FROM PUBLIC", "GRANT CONNECT ON DATABASE postgres TO bob, staff",
			`role "bob" may no longer connect to the task's database`},
		{"REVOKE SELECT ON s.t FROM bob", "GRANT SELECT ON s.t TO bob", "permission denied for table t"},
	} {
		c := newCast(t)
		c.admin.MustExec("GRANT SELECT ON s.t TO bob; SET ROLE staff; SCHEDULE 'group' EVERY 1 HOUR AS 'SELECT 1'; RESET ROLE")
		c.bob.MustExec("SCHEDULE 'own' ON CHANGE OF s.t AS 'SELECT 1'")
		const runs = "SELECT name, error FROM eddy.task_runs ORDER BY name DESC, run"
		c.admin.MustExec(way.lock + "; ALTER SCHEDULE 'own' RUN NOW")
		c.admin.AwaitRows(runs, "own|"+way.failure)
		c.admin.MustExec(way.unlock + "; ALTER SCHEDULE 'own' RUN NOW; ALTER SCHEDULE 'group' RUN NOW")
		c.admin.AwaitRows(runs, "own|"+way.failure, "own|NULL", "group|NULL")
	}
}

func TestARestoredSubscriptionIsFoundByItsStatement(t *testing.T) {
	c := newCast(t)
	for _, subscribe := range []string{"SUBSCRIBE (name = 'n', ttl = '2 days') SELECT id FROM s.t", "SUBSCRIBE (name = 'n') TO s.t"} {
		c.alice.MustExec(subscribe)
		name, definition := takeDefinition(c.alice)
		c.alice.MustExec(restoring(name, "alice", definition))
		id := c.alice.Value("SELECT id FROM eddy.subscriptions")
		c.alice.ExpectRows(subscribe, id)
		c.alice.MustExec("UNSUBSCRIBE " + id)
	}
}

func TestEmptyPublicationsGoWithTheirOwner(t *testing.T) {
	c := newCast(t)
	const create = "CREATE PUBLICATION eddy_capture WITH (publish = '')"
	for _, drop := range []string{"DROP OWNED BY carl; DROP ROLE carl", "DROP ROLE carl"} {
		c.admin.MustExec("CREATE ROLE carl; " + create + "; ALTER PUBLICATION eddy_capture OWNER TO carl")
		c.admin.ExpectError("42710", create)
		c.admin.MustExec(drop)
		c.admin.ExpectRows("SELECT pubname FROM pg_publication")
	}
}

func TestASubscriptionToEddysOwnViewIsRestored(t *testing.T) {
	c := newCast(t)
	c.bob.MustExec("SET search_path = pg_temp, public; SUBSCRIBE (name = 'tasks') SELECT name FROM eddy.tasks")
	name, definition := takeDefinition(c.bob)
	c.bob.MustExec(restoring(name, "bob", definition))
	id := c.bob.Value("SELECT id FROM eddy.subscriptions")
	expectAdded(t, c.bob, id, "[]")
	c.alice.MustExec("SCHEDULE 'hers' EVERY 1 HOUR AS 'SELECT 1'")
	c.bob.MustExec("SCHEDULE 'his' EVERY 1 HOUR AS 'SELECT 1'")
	expectAdded(t, c.bob, id, `[["his"]]`)
}

func TestArgumentsMayReadTheStatementsSnapshot(t *testing.T) {
	c := newCast(t)
	c.admin.MustExec("ENABLE CDC ON s.t; INSERT INTO s.t VALUES (1); PREPARE echo(text, bigint, boolean) AS SELECT $1, $2, $3")
	oid := c.admin.Value("SELECT oid FROM pg_publication")
	c.admin.ExpectRows("EXECUTE echo(obj_description("+oid+", 'pg_publication'), eddy.cdc_latest_seq(), eddy.cdc_enabled())",
		`{"tables":[{"schema":"s","name":"t"}]}|1|t`)
}

func TestDroppingPublicationsOneByOneSeesChangesInBetween(t *testing.T) {
	for _, create := range []string{"SUBSCRIBE (name = '%s') SELECT 1", "SCHEDULE '%s' EVERY 1 HOUR AS 'SELECT 1'"} {
		c := newCast(t)
		for _, name := range []string{"a", "b", "c", "d"} {
			c.alice.MustExec(fmt.Sprintf(create, name))
		}
		drops := c.admin.Rows("SELECT 'DROP PUBLICATION ' || pubname FROM pg_publication ORDER BY pubname")
		c.admin.MustExec(drops[0][0]) // after which the session knows the other names
		c.alice.MustExec(drops[1][0])
		c.admin.ExpectError("42704", drops[1][0])

		c.alice.MustExec(drops[2][0])
		c.alice.MustExec(fmt.Sprintf(create, "c"))
		c.admin.MustExec(drops[2][0])

		c.admin.MustExec("SET ROLE bob")
		c.admin.ExpectError("42704", drops[3][0])
		c.alice.ExpectRows("SELECT 'DROP PUBLICATION ' || pubname FROM pg_publication", drops[3][0])
	}
}
