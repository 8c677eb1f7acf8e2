//go:build full

package catalogs

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/eddydb/eddy/tests/harness"
)

var (
	// incidental matches what differs between two dumps of one database.
	incidental = regexp.MustCompile(`(?m)^(\\(un)?restrict .*|-- Dumped from .*)\n`)
	copiedRows = regexp.MustCompile(`(?ms)FROM stdin;\n.*?^\\\.$`)
	// newerSetting is what pg_dump writes from version 17 on, and PostgreSQL 15 does not know.
	newerSetting = "SET transaction_timeout = 0;\n"
)

// contents returns a dump of a database's definitions and data, with each table's rows in order.
func (c client) contents(server harness.Endpoint) string {
	return copiedRows.ReplaceAllStringFunc(incidental.ReplaceAllString(c.run("", "pg_dump", server.URL()), ""), func(rows string) string {
		return strings.Join(slices.Sorted(strings.SplitSeq(rows, "\n")), "\n")
	})
}

func TestDumpsMoveInAndOut(t *testing.T) {
	for _, script := range []string{"shop.sql", "views.sql", "names.sql", "routines.sql", "extensions.sql", "collations.sql",
		"partitions.sql", "policies.sql"} {
		t.Run(script, func(t *testing.T) {
			eddy, postgres := bothLoaded(t, script)
			withEachClient(t, func(t *testing.T, c client) {
				expectSame(t, "Eddy's dump", c.contents(eddy), c.contents(postgres))

				// Loading rewords some definitions, so each copy is compared with PostgreSQL's copy of itself.
				copyOf := func(from, to harness.Endpoint, options ...string) string {
					dump := c.run("", "pg_dump", append(options, from.URL())...)
					if to.Addr == postgres.Addr {
						dump = strings.Replace(dump, newerSetting, "", 1)
					}
					c.psql(to, dump)
					return c.contents(to)
				}
				want := copyOf(postgres, harness.StartPostgres(t))
				expectSame(t, "PostgreSQL into Eddy", copyOf(postgres, harness.StartEddy(t).Endpoint), want)
				expectSame(t, "the same with INSERT", copyOf(postgres, harness.StartEddy(t).Endpoint, "--column-inserts"), want)
				expectSame(t, "Eddy into PostgreSQL", copyOf(eddy, harness.StartPostgres(t)), want)
				second := harness.StartEddy(t).Endpoint
				expectSame(t, "Eddy into Eddy", copyOf(eddy, second), want)
				if script != "partitions.sql" { // whose dump drops inherited keys one by one, which PostgreSQL refuses too
					expectSame(t, "the same over what is there", copyOf(eddy, second, "--clean"), want)
				}

				archive, third := filepath.Join(t.TempDir(), "archive"), harness.StartEddy(t).Endpoint
				c.run("", "pg_dump", "--format=directory", "--jobs=3", "--file="+archive, eddy.URL())
				c.run("", "pg_restore", "--jobs=2", "--dbname="+third.URL(), archive)
				expectSame(t, "pg_restore", c.contents(third), want)

				clone := third
				clone.Database = "clone"
				third.Connect(t).MustExec("CREATE DATABASE clone TEMPLATE " + third.Database)
				expectSame(t, "CREATE DATABASE ... TEMPLATE", c.contents(clone), want)
			})
		})
	}
}

func TestDumpKeepsTheDatabasesSettings(t *testing.T) {
	from, to, c := harness.StartEddy(t).Endpoint, harness.StartEddy(t).Endpoint, client{t: t}
	admin := from.Connect(t)
	admin.MustExec("CREATE DATABASE shop")
	admin.MustExec(`ALTER DATABASE shop SET search_path = "a b", public; ALTER DATABASE shop SET timezone = 'Asia/Tokyo'`)
	from.Database = "shop"
	c.psql(to, c.run("", "pg_dump", "--create", from.URL()))
	to.Database = "shop"
	to.Connect(t).ExpectRows("SELECT current_setting('search_path'), current_setting('TimeZone')", `"a b", public|Asia/Tokyo`)
	c.run("", "vacuumdb", "--analyze-in-stages", "--dbname="+to.URL()) // as PostgreSQL's manual advises after a move
	admin.ExpectError("0A000", "SET quote_all_identifiers = true")
}

func TestDumpKeepsTheDatabasesLocale(t *testing.T) {
	from, to, c := harness.StartEddy(t).Endpoint, harness.StartEddy(t).Endpoint, client{t: t}
	from.Connect(t).MustExec("CREATE DATABASE shop TEMPLATE template0 LOCALE_PROVIDER icu ICU_LOCALE 'sv' LOCALE 'en_US.UTF-8'")
	from.Database = "shop"
	from.Connect(t).MustExec("CREATE TABLE t (s text PRIMARY KEY); INSERT INTO t VALUES ('ä'), ('Z'), ('b')")
	c.psql(to, c.run("", "pg_dump", "--create", from.URL()))
	to.Database = "shop"
	to.Connect(t).ExpectRows("SELECT string_agg(s, '' ORDER BY s), current_setting('lc_collate') FROM t", "bZä|en_US.UTF-8")
}

func TestDescribingCollations(t *testing.T) {
	eddy, postgres := bothLoaded(t, "collations.sql")
	withEachClient(t, func(t *testing.T, c client) {
		for _, command := range []string{`\dO+`, `\dO locales.*`, `\dOS sv*icu`, `\d people`, `\d+ towns`, `\d full_name`, `\dD`} {
			expectSame(t, command, c.psql(eddy, command), c.psql(postgres, command))
		}
	})
}

func TestDumpLeavesOutWhatBelongsToConnections(t *testing.T) {
	eddy := harness.StartEddy(t).Endpoint
	conn := loaded(t, eddy, "shop.sql")
	c := client{t: t}
	before := c.contents(eddy)
	for _, sql := range []string{
		"ENABLE CDC; DISABLE CDC", "SUBSCRIBE SELECT * FROM orders", "SUBSCRIBE TO orders", "CREATE TEMP TABLE scratch (n serial)",
	} {
		conn.MustExec(sql)
	}
	expectSame(t, "the dump", c.contents(eddy), before)
}
