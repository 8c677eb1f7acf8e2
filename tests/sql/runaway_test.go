package sql

import (
	"fmt"
	"strings"
	"testing"

	"github.com/eddydb/eddy/engine/settings"
	"github.com/eddydb/eddy/planner/bind/query"
	"github.com/eddydb/eddy/sql/plpgsql"
	"github.com/eddydb/eddy/tests/harness"
)

const endless = "generate_series(1, 1000000000000) n"

// numbered joins n copies of a format, each given its number.
func numbered(n int, format, separator string) string {
	parts := make([]string, n)
	for i := range parts {
		parts[i] = fmt.Sprintf(format, i)
	}
	return strings.Join(parts, separator)
}

// Left alone, each of these would outlast the harness's patience.
func TestLongLoopsCanBeCancelled(t *testing.T) {
	eddy := harness.StartEddy(t)
	conn := eddy.Connect(t)
	conn.MustExec(`CREATE TABLE t AS SELECT n AS id, 1 AS k, 'x' AS v FROM generate_series(1, 10000) n;
		CREATE TABLE documents AS SELECT jsonb_agg(ARRAY[n]) AS up, jsonb_agg(ARRAY[100001 - n]) AS down FROM generate_series(1, 100000) n;
		SET statement_timeout = 50`)
	for name, sql := range map[string]string{
		"series":        "SELECT count(*) FROM " + endless,
		"cross join":    "SELECT count(*) FROM t a, t b, t c",
		"hash join":     "SELECT count(*) FROM t a JOIN t b USING (k) JOIN t c USING (k)",
		"recursion":     "WITH RECURSIVE r (n) AS (SELECT 1 UNION ALL SELECT n FROM r) SELECT count(*) FROM r",
		"sort":          "SELECT n FROM " + endless + " ORDER BY -n",
		"set operation": "SELECT 1 EXCEPT SELECT n % 2 FROM " + endless,
		"window": "SELECT array_agg(n) OVER (ROWS BETWEEN CURRENT ROW AND UNBOUNDED FOLLOWING) IS NULL " +
			"FROM generate_series(1, 300000) n",
		"calls in one row": "SELECT ARRAY[" + numbered(10000, "length(md5(s)) + %d",
			", ") + "] FROM (SELECT repeat('x', 20000000) AS s OFFSET 0) s",
		"factorials":         "SELECT count(factorial(32000 + n % 2)) FROM " + endless,
		"LIKE":               "SELECT repeat('a', 2000000) LIKE '%' || repeat('a', 1000000) || 'b'",
		"LIKE ANY":           "SELECT repeat('a', 10000000) ILIKE ANY (array_fill('b'::text, ARRAY[100000]))",
		"regular expression": "SELECT repeat('a', 20000000) SIMILAR TO repeat('%a', 5000) || 'b'",
		"replacement":        `SELECT regexp_replace(repeat('a', 1000000), 'a', repeat('\9', 1000000), 'g')`,
		"containment":        "SELECT up @> down FROM documents",
		"CREATE INDEX":       "CREATE INDEX ON t (md5(repeat(v, 10000000)))",
		"ALTER TABLE":        "ALTER TABLE t ALTER v TYPE text USING md5(repeat(v, 10000000))",
		"COPY":               "COPY (SELECT n FROM " + endless + " WHERE n < 0) TO STDOUT",
		"LOOP":               "DO $$ BEGIN LOOP END LOOP; END $$",
		"handler":            "DO $$ BEGIN LOOP BEGIN PERFORM 1 / 0; EXCEPTION WHEN OTHERS THEN NULL; END; END LOOP; END $$",
		"planning of FROM":   "SELECT FROM " + numbered(20000, "t t%d", ", "),
	} {
		t.Log(name)
		conn.ExpectError("57014", sql)
	}
	if _, err := conn.Prepare(t.Context(), "", "SELECT FROM "+numbered(20000, "t t%d", ", ")); harness.SQLState(err) != "57014" {
		t.Errorf("Parse: got %v, want 57014", err)
	}
	conn.MustExec("RESET statement_timeout")
	pid, admin := conn.PgConn().PID(), eddy.Connect(t)
	running := conn.Start("SELECT up @> down FROM documents")
	admin.AwaitRows(fmt.Sprint("SELECT state FROM pg_stat_activity WHERE pid = ", pid), "active")
	admin.MustExec("SELECT pg_cancel_backend($1)", pid)
	running.ExpectError("57014")
}

// The results are more than the sockets hold, so the statements cannot end before they are read.
func TestCancelEndsAStringOfShortStatements(t *testing.T) {
	eddy := harness.StartEddy(t)
	conn := eddy.Connect(t).PgConn()
	results := conn.Exec(t.Context(), strings.Repeat("SELECT repeat('x', 10000);", 10000))
	results.NextResult()
	eddy.Connect(t).MustExec("SELECT pg_cancel_backend($1)", conn.PID())
	if err := results.Close(); harness.SQLState(err) != "57014" {
		t.Errorf("got %v, want 57014", err)
	}
}

func TestTrimTakesLinearTime(t *testing.T) {
	harness.StartEddy(t).Connect(t).ExpectRows("SELECT btrim(repeat('é', 1000000) || 'x', repeat('è', 1000000) || 'é')", "x")
}

func TestStatementsFailPastOtherSizes(t *testing.T) {
	conn := harness.StartEddy(t).Connect(t)
	conn.ExpectError("54001", "WITH "+numbered(query.MaxWithQueries+1, "w%d AS (SELECT)", ", ")+" SELECT")
	conn.ExpectError("54000", fmt.Sprintf("SELECT set_config('a.b' || n, '', true) FROM generate_series(0, %d) n", settings.MaxCustom))
	conn.ExpectError("54000", fmt.Sprintf("SELECT set_config('a.b', repeat('x', %d), true)", settings.MaxBytes))
}

func TestNoBodyExhaustsTheStack(t *testing.T) {
	conn := harness.StartEddy(t).Connect(t)
	const depth = plpgsql.MaxNesting - 1
	for _, body := range []string{
		"RETURN f();",
		"RETURN (SELECT max(x) FROM (SELECT f() AS x ORDER BY 1) s);",
		"FOR n IN EXECUTE 'SELECT f()' LOOP END LOOP;",
		"RETURN f()" + strings.Repeat(" + n", 900) + ";",
		strings.Repeat("IF true THEN ", depth-1) + "RETURN f();" + strings.Repeat("END IF;", depth-1),
	} {
		conn.MustExec("CREATE OR REPLACE FUNCTION f() RETURNS int LANGUAGE plpgsql AS $$ DECLARE n int; BEGIN " + body + " END $$")
		conn.ExpectError("54001", "SELECT f()")
	}
	conn.ExpectError("54001", "DO $$ "+strings.Repeat("BEGIN ", 100_000)+" $$")
}

func TestInliningIsBounded(t *testing.T) {
	conn := harness.StartEddy(t).Connect(t)
	conn.MustExec("CREATE FUNCTION f0(n int) RETURNS int IMMUTABLE RETURN n")
	for i := range 60 {
		conn.MustExec(fmt.Sprintf("CREATE FUNCTION f%d(n int) RETURNS int IMMUTABLE RETURN coalesce(f%d(n), f%[2]d(n + n))", i+1, i))
	}
	conn.ExpectRows("SELECT f60(n) FROM generate_series(1, 1) n", "1")
}
