//go:build full

package catalogs

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/eddydb/eddy/tests/harness"
)

const (
	theRoles   = "CREATE USER alice; CREATE USER bob"
	secretSink = "CREATE SINK hook FOR notes TO 'http://u:hunter2@127.0.0.1:9/' WITH (secret = 'whsec_aHVudGVyMg=='); ALTER SINK hook PAUSE"
)

// withObjects returns an Eddy that has tasks, sinks, subscriptions and capture.
func withObjects(t *testing.T) harness.Endpoint {
	eddy := harness.StartEddy(t).Endpoint
	script, err := os.ReadFile("testdata/objects.sql")
	if err != nil {
		t.Fatal(err)
	}
	client{t: t}.psql(eddy, string(script))
	return eddy
}

func withRoles(t *testing.T) harness.Endpoint {
	eddy := harness.StartEddy(t).Endpoint
	eddy.Connect(t).MustExec(theRoles)
	return eddy
}

// expectRestored checks a copy of withObjects, whose log had so many events before the restore.
func expectRestored(t *testing.T, eddy harness.Endpoint, events string) {
	t.Helper()
	admin, alice, bob := eddy.Connect(t), eddy.As("alice", "").Connect(t), eddy.As("bob", "").Connect(t)
	admin.ExpectRows("SELECT eddy.cdc_enabled(), eddy.cdc_latest_seq()", "t|"+events)
	admin.ExpectRows("SELECT name, schedule, owner, paused, run_count FROM eddy.tasks ORDER BY 1",
		"it's\n\\! \"odd\"; --|CRON '0 3 * * *' TIME ZONE 'Europe/Paris'|alice|t|0", "once|ONCE AFTER 30 DAYS|postgres|t|0",
		"stamp|EVERY 5 HOURS|alice|t|0", "watch|ON CHANGE OF orders|alice|t|0")
	admin.ExpectRows("SELECT DISTINCT paused, pending FROM eddy.sinks", "t|0")
	admin.ExpectRows("SELECT name, owner FROM eddy.subscriptions WHERE name IS NOT NULL ORDER BY 1, 2",
		"calm|alice", "grouped|alice", "rows|bob", "rows|postgres")

	calm := alice.Rows("FETCH SUBSCRIPTION " + alice.Value("SELECT id FROM eddy.subscriptions WHERE name = 'calm'"))
	if len(calm) != 1 || strings.Join(calm[0][2:], "|") != `snapshot|[{"id":1,"price":9.50,"m":"easy"}]|[]|[0]|[]` {
		t.Errorf("the subscription gives %q", calm)
	}
	if page := alice.Rows("FETCH SUBSCRIPTION GROUP 'page'"); len(page) != 1 || page[0][3] != "[[5000]]" {
		t.Errorf("the group gives %q", page)
	}
	admin.MustExec(`INSERT INTO "the shop".orders VALUES (3, 1); INSERT INTO skipped VALUES (1);
		CREATE TABLE gone AS SELECT 1::bigint AS n`)
	admin.ExpectRows("SELECT table_name, new_row->>'id', new_row->'n' FROM eddy.consume('rows')",
		"the shop.orders|3|NULL", `gone|NULL|"1"`)
	bob.ExpectRows("SELECT key FROM eddy.consume('rows')", `{"id":3}`)
	admin.ExpectRows("SELECT eddy.cdc_latest_seq() - "+events+", pending FROM eddy.sinks WHERE name = 'audit'", "3|3")
	alice.MustExec("ALTER SCHEDULE 'stamp' RUN NOW")
	alice.AwaitRows("SELECT note FROM notes WHERE id = 0", "alice postgres Asia/Tokyo P1D 3")
}

func TestDumpCarriesEddysOwnObjects(t *testing.T) {
	source := withObjects(t)
	source.Connect(t).MustExec(secretSink)
	withEachClient(t, func(t *testing.T, c client) {
		archive := filepath.Join(t.TempDir(), "archive")
		c.run("", "pg_dump", "--format=custom", "--file="+archive, source.URL())
		restore := func(to harness.Endpoint, options ...string) {
			c.run("", "pg_restore", append(options, "--dbname="+to.URL(), archive)...)
		}
		for name, load := range map[string]func(harness.Endpoint){
			"plain":           func(to harness.Endpoint) { c.psql(to, c.run("", "pg_dump", source.URL())) },
			"jobs":            func(to harness.Endpoint) { restore(to, "--jobs=8") },
			"one transaction": func(to harness.Endpoint) { restore(to, "--single-transaction") },
			"if exists":       func(to harness.Endpoint) { restore(to, "--clean", "--if-exists") },
			"clean":           func(to harness.Endpoint) { restore(to); restore(to, "--clean", "--jobs=2") },
			"clean at once":   func(to harness.Endpoint) { restore(to); restore(to, "--clean", "--single-transaction") },
		} {
			t.Log(name)
			target := withRoles(t)
			load(target)
			expectSame(t, name, c.contents(target), c.contents(source))
			expectRestored(t, target, "0")
		}
	})
}

func TestDumpWithEddysObjectsLoadsIntoPostgreSQL(t *testing.T) {
	source, postgres, c := withObjects(t), harness.StartPostgres(t), client{t: t}
	admin := postgres.Connect(t)
	admin.MustExec(theRoles)
	t.Cleanup(func() { admin.MustExec("DROP OWNED BY alice, bob CASCADE; DROP ROLE alice, bob") })
	load := func(options ...string) (string, error) {
		cmd := c.command("psql", "--no-psqlrc", "--set=ON_ERROR_STOP=1", postgres.URL())
		cmd.Stdin = strings.NewReader(c.run("", "pg_dump", append(options, "--clean", "--if-exists", source.URL())...))
		output, err := cmd.CombinedOutput()
		return string(output), err
	}
	if output, err := load(); err != nil {
		t.Fatal(output)
	}
	back := withRoles(t)
	c.psql(back, c.run("", "pg_dump", postgres.URL()))
	expectRestored(t, back, "0")

	source.Connect(t).MustExec(secretSink)
	if output, err := load(); err == nil || !strings.Contains(output, `provider "eddy"`) {
		t.Errorf("PostgreSQL took a sink's secret: %s", output)
	}
	if output, err := load("--no-publications"); err != nil {
		t.Fatal(output)
	}
	admin.ExpectRows("SELECT description FROM pg_description WHERE description LIKE '%hunter2%'")
}

func TestARolesDumpHasOnlyWhatItMaySee(t *testing.T) {
	source, c := withObjects(t), client{t: t}
	source.Connect(t).MustExec(secretSink + "; GRANT pg_read_all_data TO bob; ALTER ROLE alice PASSWORD 'a'")
	dump := c.run("", "pg_dumpall", "--dbname="+source.As("bob", "").URL())
	created := regexp.MustCompile(`CREATE PUBLICATION eddy_([a-z]+)`).FindAllString(dump, -1)
	if got := strings.Join(created, ", "); got != "CREATE PUBLICATION eddy_capture, CREATE PUBLICATION eddy_subscription" {
		t.Errorf("bob's dump has %s", got)
	}
	if secret := regexp.MustCompile("hunter2|whsec_|SCRAM").FindString(dump); secret != "" {
		t.Errorf("bob's dump has %s", secret)
	}
}

func TestDumpOfAServerHasPasswords(t *testing.T) {
	source := withObjects(t)
	source.Connect(t).MustExec("ALTER ROLE alice PASSWORD 'kept'; GRANT eddy_web TO bob")
	withEachClient(t, func(t *testing.T, c client) {
		target := harness.StartEddy(t).Endpoint
		dump := c.run("", "pg_dumpall", "--dbname="+source.URL())
		c.psql(target, "SET client_min_messages = warning;\n"+strings.Replace(dump, "CREATE ROLE postgres;", "", 1))
		target.As("alice", "kept").Connect(t).ExpectRows("SELECT count(*) FROM eddy.tasks", "3")
		target.Connect(t).ExpectRows("SELECT roleid::regrole FROM pg_auth_members WHERE member = 'bob'::regrole AND roleid < 16384",
			"eddy_web")
		const verifier = "SELECT passwd FROM pg_shadow WHERE usename = 'alice' AND passwd LIKE 'SCRAM-SHA-256$%'"
		target.Connect(t).ExpectRows(verifier, source.Connect(t).Value(verifier))
	})
}
