//go:build full

package catalogs

import (
	"bufio"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/creack/pty"

	"github.com/eddydb/eddy/tests/harness"
)

func TestRelationsAreThoseOfPostgres(t *testing.T) {
	eddy, postgres := harness.StartEddy(t).Connect(t), harness.StartPostgres(t).Connect(t)
	const tables = `SELECT concat_ws('|', oid, relname) FROM pg_class WHERE relkind IN ('r', 'i')
		AND relnamespace = 'pg_catalog'::regnamespace ORDER BY oid`
	eddy.ExpectRows(tables, column(postgres, tables)...)
	for _, relation := range column(eddy, systemRelations+" AND relname <> 'pg_stat_activity'") {
		columns := `SELECT concat_ws('|', attnum, attname, typname, attnotnull) FROM pg_attribute JOIN pg_type t ON t.oid = atttypid
			WHERE attrelid = '` + relation + `'::regclass AND attnum > 0 ORDER BY attnum`
		eddy.ExpectRows(columns, column(postgres, columns)...)
	}
}

func TestNoRelationIsMissing(t *testing.T) {
	eddy, postgres := harness.StartEddy(t).Connect(t), harness.StartPostgres(t).Connect(t)
	present := column(eddy, systemRelations)
	for _, relation := range column(postgres, systemRelations) {
		if !slices.Contains(present, relation) {
			t.Errorf("%s is missing", relation)
		}
	}
}

func TestMissingSettingsAreRefusedByName(t *testing.T) {
	eddy, postgres := harness.StartEddy(t).Connect(t), harness.StartPostgres(t).Connect(t)
	for _, name := range column(postgres, "SELECT name FROM pg_settings WHERE name <> 'extension_destdir'") { // which is Debian's
		if eddy.Value("SELECT current_setting('"+name+"', true) IS NULL") == "t" {
			eddy.ExpectError("0A000", "SHOW "+name)
		}
	}
}

func TestDescribing(t *testing.T) {
	eddy, postgres := bothLoaded(t, "shop.sql")
	withEachClient(t, func(t *testing.T, c client) {
		for _, command := range strings.Split(`d, d public.*, d+ public.*, d billing.*, d+ billing.*, d cust*, dt, dt billing.*, di, dv, `+
			`dv+, ds, dn [bp]*l*[gc], du ([^ep]*|postgres), dT, dT+ status, dT billing.*, dD+, df, dp, dd, ddp, dP, dy, dRp, dRs, dX, dO, `+
			`sv spending, sv+ billing.open_orders, dconfig work_mem`, ", ") {
			expectSame(t, command, c.psql(eddy, `\`+command), c.psql(postgres, `\`+command))
		}
		for command, want := range map[string]string{ // of which the sizes or the lists differ
			"l": " postgres | postgres | UTF8 ", "l+": " bytes | pg_default ", "d+": " bytes | who buys", "dt+": " bytes | who buys",
			"di+": " bytes | for the front page", "du": " eddy_web_sql ",
			"dn+": "| money owed", "df+ lower": "| text ", "dTS int4": "| integer ", "dx": " plpgsql ", "dv pg_eddy.*": " subscriptions ",
			"d pg_eddy.tasks": `View "pg_eddy.tasks"`,
		} {
			if got := c.psql(eddy, `\`+command); !strings.Contains(got, want) {
				t.Errorf("\\%s lacks %q:\n%s", command, want, got)
			}
		}
	})
}

func TestDescribingPartitions(t *testing.T) {
	eddy, postgres := bothLoaded(t, "partitions.sql")
	withEachClient(t, func(t *testing.T, c client) {
		for command := range strings.SplitSeq("d, d public.*, d+ reading*, d+ job*, d+ c*, d+ grid*, dP, dPi, dPtn, di", ", ") {
			expectSame(t, command, c.psql(eddy, `\`+command), c.psql(postgres, `\`+command))
		}
	})
}

func TestDescribingPolicies(t *testing.T) {
	eddy, postgres := bothLoaded(t, "policies.sql")
	withEachClient(t, func(t *testing.T, c client) {
		for _, command := range []string{`\d notes`, `\d members`, `\dp members`, `\dp teams`} {
			expectSame(t, command, c.psql(eddy, command), c.psql(postgres, command))
		}
	})
}

func TestDescribingRoutines(t *testing.T) {
	eddy, postgres := bothLoaded(t, "routines.sql")
	withEachClient(t, func(t *testing.T, c client) {
		for command := range strings.SplitSeq(`df, df+ lib.*, df+ named, dfp, dft, da, do, dL, d people, d a_summary, ddp, dC mood, `+
			`sf after, sf+ rename_all, sf move, sf "Odd Name", sf lib.twice(text)`, ", ") {
			expectSame(t, command, c.psql(eddy, `\`+command), c.psql(postgres, `\`+command))
		}
	})
}

func TestViewDefinitionsAreThoseOfPostgres(t *testing.T) {
	eddy, postgres := bothLoaded(t, "views.sql")
	const definitions = `SELECT pg_get_viewdef(oid), pg_get_viewdef(oid, true) FROM pg_class WHERE relkind = 'v' AND oid >= 16384
		ORDER BY relname`
	ours, theirs := eddy.Connect(t).Rows(definitions), postgres.Connect(t).Rows(definitions)
	expectSame(t, "pg_get_viewdef", fmt.Sprint(ours), fmt.Sprint(theirs))
}

func TestCopy(t *testing.T) {
	withEachClient(t, func(t *testing.T, c client) {
		eddy, postgres := bothLoaded(t, "shop.sql")
		script := fmt.Sprintf("\\copy customers TO '%[1]s' CSV HEADER\nCREATE TABLE again (LIKE customers);\n\\copy again "+
			"FROM '%[1]s' CSV HEADER\n"+
			"\\copy (SELECT * FROM again ORDER BY id) TO STDOUT\n", filepath.Join(t.TempDir(), "customers.csv"))
		expectSame(t, `\copy`, c.psql(eddy, script), c.psql(postgres, script))
	})
}

// terminal is psql as a person runs it.
type terminal struct {
	t      *testing.T
	keys   io.Writer
	screen *bufio.Reader
}

func (c client) openTerminal(server harness.Endpoint) terminal {
	cmd := c.command("psql", "--no-psqlrc", "--pset=pager=off", "--set=PROMPT1=ready> ", server.URL())
	cmd.Env = append(cmd.Environ(), "TERM=dumb", "INPUTRC=/dev/null", "PSQL_HISTORY="+filepath.Join(c.t.TempDir(), "history"))
	file, err := pty.StartWithSize(cmd, &pty.Winsize{Rows: 100, Cols: 200})
	if err != nil {
		c.t.Fatal(err)
	}
	c.t.Cleanup(func() {
		_ = cmd.Process.Kill()
		_ = cmd.Wait() // it has been killed
		_ = file.Close()
	})
	term := terminal{c.t, file, bufio.NewReader(file)}
	term.typeAndExpect("", "ready> ")
	return term
}

func (term terminal) typeAndExpect(keys, want string) {
	term.t.Helper()
	_, err := io.WriteString(term.keys, keys)
	var shown []byte
	for err == nil && !strings.HasSuffix(string(shown), want) {
		var next byte
		next, err = term.screen.ReadByte()
		shown = append(shown, next)
	}
	if err != nil {
		term.t.Fatalf("typed %q and did not get %q: %v\n%s", keys, want, err, shown)
	}
}

func TestTabCompletion(t *testing.T) {
	eddy := harness.StartEddy(t).Endpoint
	loaded(t, eddy, "shop.sql")
	withEachClient(t, func(t *testing.T, c client) {
		term := c.openTerminal(eddy)
		for _, line := range []string{
			"SELECT * FROM no|tes ", "SELECT * FROM bil|ling.", "SELECT * FROM billing.op|en_orders ", "SELECT * FROM pg_attrd|ef ",
			`\d spen|ding `,
			"UPDATE orders SET quan|tity ", "ALTER TABLE orders DROP CONSTRAINT sa|ne ", "DROP INDEX rece|nt ", "DROP VIEW be|st ",
			"DROP TYPE sta|tus ",
			"DROP DOMAIN per|cent ", "DROP SCHEMA bi|lling ", "DROP SEQUENCE orders_|id_seq ", "ALTER TYPE status RENAME VALUE 'pa|id'",
			`\c postg|res `,
			"DROP ROLE postg|res ", "SET statement_t|imeout ", "SHOW server_enc|oding ", "SET timezone TO 'Asia/Tok|yo'",
			`\df array_posi|tion`, "CLUSTER customers USING rec|ent ",
		} {
			typed, completion, _ := strings.Cut(line, "|")
			term.typeAndExpect(typed+"\t", completion)
			term.typeAndExpect("\x15\\echo clea'red'\n", "cleared") // control-U empties the line
			term.typeAndExpect("", "ready> ")
		}
	})
}

func TestWatch(t *testing.T) {
	withEachClient(t, func(t *testing.T, c client) {
		eddy := harness.StartEddy(t)
		conn := eddy.Connect(t)
		conn.MustExec("CREATE TABLE t (n int)")
		term := c.openTerminal(eddy.Endpoint)
		term.typeAndExpect("SELECT 'rows: ' || count(*) FROM t \\watch 0.05\n", "rows: 0")
		conn.MustExec("INSERT INTO t VALUES (1)")
		term.typeAndExpect("", "rows: 1")
		term.typeAndExpect("\x03", "ready> ")
	})
}
