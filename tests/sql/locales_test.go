package sql

import (
	"errors"
	"log/slog"
	"testing"

	"github.com/cockroachdb/pebble/vfs"
	"github.com/jonboulle/clockwork"

	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/storage"
	"github.com/eddydb/eddy/tests/harness"
)

func TestDatabaseKeepsItsLocale(t *testing.T) {
	const ascii, unicode = "C|C|É|f", "C.UTF-8|C.UTF-8|é|t"
	databases := []struct{ name, options, want string }{
		{"plain", "", unicode},
		{"c", "TEMPLATE template0 LOCALE 'C'", ascii},
		{"posix", "TEMPLATE template0 LC_CTYPE 'POSIX'", ascii},
		{"mixed", "TEMPLATE template0 LC_CTYPE 'C.UTF-8' LOCALE 'C'", unicode},
		{"sorted", "TEMPLATE template0 LC_COLLATE 'C'", unicode},
	}
	server := harness.StartEddy(t)
	admin := server.Connect(t)
	for _, d := range databases {
		admin.MustExec("CREATE DATABASE " + d.name + " " + d.options)
		in(server.Endpoint, d.name).Connect(t).MustExec("CREATE TABLE t (s text, folded text GENERATED ALWAYS AS (lower(s)) STORED)")
	}
	server.Restart()
	for _, d := range databases {
		in(server.Endpoint, d.name).Connect(t).ExpectRows(`INSERT INTO t VALUES ('É') RETURNING current_setting('lc_ctype'),
			(SELECT datctype FROM pg_database WHERE datname = current_database()), folded, s ~ '\w'`, d.want)
	}
}

func TestDatabaseSortsByItsLocale(t *testing.T) {
	server := harness.StartEddy(t)
	server.Connect(t).MustExec("CREATE DATABASE english LOCALE 'en_US.UTF-8'")
	conn := in(server.Endpoint, "english").Connect(t)
	conn.MustExec(`CREATE TYPE pair AS (s text, n int); CREATE TABLE t (s text PRIMARY KEY, c text COLLATE "C", p pair);
		CREATE INDEX ON t (lower(s)); CREATE TABLE copied AS SELECT 'x' AS s;
		INSERT INTO t SELECT s, s, (s, 1)::pair FROM unnest('{B,a,_c,é,ab}'::text[]) s;
		CREATE FUNCTION before(a text, b text) RETURNS bool LANGUAGE plpgsql AS 'BEGIN RETURN a < b; END'`)
	server.Restart()
	conn = in(server.Endpoint, "english").Connect(t)
	const english, bytewise = "a ab B _c é", "B _c a ab é"
	for key, want := range map[string]string{
		"s": english, "s || ''": english, "lower(s)": english, "to_json(s) #>> '{}'": english, "ARRAY[s]": english, "p": english,
		"t": english, "ROW(s::bytea::text = '', convert_from(s::bytea, 'UTF8') COLLATE \"default\")": english,
		"c": bytewise, "c || s": bytewise, `s COLLATE "C"`: bytewise, "s::name": english,
	} {
		conn.ExpectRows("SELECT array_to_string(ARRAY(SELECT s FROM t ORDER BY "+key+"), ' ')", want)
	}
	conn.ExpectRows("SELECT 'a' < 'B', before('a', 'B'), greatest('a', 'B'), min(s), count(*) FILTER (WHERE s LIKE 'a%') FROM t",
		"t|t|B|a|2")
	conn.ExpectRows("SELECT s FROM t WHERE s > 'ab' AND s < 'd' ORDER BY s", "B", "_c")
	conn.ExpectRows("SELECT DISTINCT w FROM (VALUES ('B'), ('a')) v (w) ORDER BY w", "a", "B")
	conn.ExpectRows(`SELECT attcollation, COLLATION FOR (s) FROM pg_attribute, copied WHERE attrelid = 't'::regclass AND attnum = 1`,
		`100|"default"`)
	conn.ExpectError("42809", "CREATE DATABASE unknown LOCALE 'xx_XX'")
}

func TestIndexOfAnotherCollationVersionIsNotTrusted(t *testing.T) {
	fs := vfs.NewMem()
	server := harness.StartEddy(t, harness.WithFS(fs))
	server.Connect(t).MustExec(`CREATE TABLE t (s text COLLATE "en-x-icu" PRIMARY KEY, u text COLLATE "en-x-icu" UNIQUE);
		INSERT INTO t VALUES ('a', 'Z'), ('z', 'å'), ('å', 'b')`)
	server.Stop()
	pretendOtherRules(t, fs)
	server.Restart()
	conn := server.Connect(t)
	expectSwedish := func() {
		conn.ExpectRows("SELECT s FROM t WHERE s > 'b' ORDER BY s", "z", "å")
		conn.ExpectRows("SELECT s FROM t WHERE u = 'å'", "z")
	}
	expectSwedish()
	conn.ExpectError("55000", "INSERT INTO t VALUES ('å', 'x')")
	conn.ExpectError("55000", "DELETE FROM t")
	conn.MustExec("REINDEX TABLE t")
	expectSwedish()
	conn.ExpectError("23505", "INSERT INTO t VALUES ('å', 'x')")
}

// pretendOtherRules leaves the table t as a release would find it in which English had come to sort as Swedish does.
func pretendOtherRules(t *testing.T, fs vfs.FS) {
	store, err := storage.Open(storage.Options{Dir: "data", FS: fs, Clock: clockwork.NewRealClock(), Logger: slog.Default()})
	if err != nil {
		t.Fatal(err)
	}
	err = store.Update(func(tx *storage.Tx) error {
		table := tx.Catalog().Lookup(schema.Name{Database: schema.DefaultDatabase, Schema: schema.Public, Name: "t"}).(*schema.Table).
			Clone()
		for i := range table.Columns {
			table.Columns[i].Collation = tx.Catalog().SearchCollation(schema.Name{Name: "sv-x-icu"}, nil)
			table.Indexes[i].Columns = []schema.IndexColumn{{ID: table.Columns[i].ID, CollationVersion: "1"}}
		}
		return tx.Define(t.Context(), table)
	})
	if err := errors.Join(err, store.Close()); err != nil {
		t.Fatal(err)
	}
}

func TestMisspeltSettingOfEddyIsAnError(t *testing.T) {
	conn := harness.StartEddy(t).Connect(t)
	for _, sql := range []string{
		"SET eddy.rewritez = off", "SET LOCAL EDDY.a.b = 1", "RESET eddy.rewritez", "SELECT set_config('eddy.index', 'off', false)",
		"ALTER ROLE postgres SET eddy.rewritez = off", "ALTER DATABASE postgres SET eddy.rewritez = off",
	} {
		conn.ExpectError("42704", sql)
	}
	conn.MustExec("SET eddy.rewrites = off; SET eddystone.light = on")
}
