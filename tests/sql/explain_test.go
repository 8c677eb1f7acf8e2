package sql

import (
	"strings"
	"testing"

	"github.com/eddydb/eddy/tests/harness"
)

func planOf(conn *harness.Conn, sql string) string {
	var lines []string
	for _, row := range conn.Rows("EXPLAIN " + sql) {
		lines = append(lines, strings.TrimSpace(row[0]))
	}
	return strings.Join(lines, "; ")
}

func expectPlan(t *testing.T, conn *harness.Conn, sql, want string) {
	t.Helper()
	if got := planOf(conn, sql); got != want {
		t.Errorf("%s:\n got %s\nwant %s", sql, got, want)
	}
}

func TestPredicatesUseIndexes(t *testing.T) {
	conn := harness.StartEddy(t).Connect(t)
	conn.MustExec(`CREATE TABLE room (id int PRIMARY KEY, name text UNIQUE);
		CREATE TABLE post (id bigint PRIMARY KEY, room int, at timestamptz); CREATE INDEX recent ON post (room, at DESC)`)
	for sql, want := range map[string]string{
		"SELECT * FROM room WHERE id = 1":                       "Index Scan using room_pkey on room (id =)",
		"SELECT * FROM post WHERE id IN (1, 2)":                 "Index Scan using post_pkey on post (id =)",
		"SELECT * FROM post WHERE (id, room) > (5, 1)":          "Index Scan using post_pkey on post (id range)",
		"SELECT * FROM post WHERE room = 1 AND at > now()":      "Index Scan using recent on post (room =, at range)",
		"SELECT * FROM post WHERE room = 1 ORDER BY at LIMIT 5": "Limit; Index Scan Backward using recent on post (room =)",
		"DELETE FROM room WHERE name = 'a'": "Delete on room; " +
			"Index Scan using room_name_key on room (name =)",
		"UPDATE post SET at = now() WHERE id BETWEEN 1 AND 9": "Update on post; " +
			"Index Scan using post_pkey on post (id range)",
		"SELECT * FROM room WHERE name LIKE 'ha%'": "Index Scan using room_name_key on room (name range)",
		"SELECT * FROM room WHERE name LIKE '%ll'": "Seq Scan on room",
		"SELECT * FROM post WHERE at > now()":      "Seq Scan on post",
		"SELECT * FROM post JOIN room r ON r.id = room WHERE r.name = 'hall'": "Nested Loop Join; " +
			"Index Scan using room_name_key on room (name =); Index Scan using recent on post (room =)",
	} {
		expectPlan(t, conn, sql, want)
	}
}

func TestExplainAnalyzeRunsAndCounts(t *testing.T) {
	conn := harness.StartEddy(t).Connect(t)
	conn.MustExec("CREATE TABLE t (id int PRIMARY KEY); INSERT INTO t VALUES (1), (2), (3)")
	conn.ExpectRows("EXPLAIN (COSTS OFF) DELETE FROM t WHERE id > 1", "Delete on t", "  Index Scan using t_pkey on t (id range)")
	conn.ExpectRows("EXPLAIN (ANALYZE, TIMING OFF, SUMMARY OFF) DELETE FROM t WHERE id > 1",
		"Delete on t", "  Index Scan using t_pkey on t (id range) (actual rows=2 loops=1)")
	conn.ExpectRows("SELECT * FROM t", "1")
}

func TestExplainExecutePlansWithTheArguments(t *testing.T) {
	conn := harness.StartEddy(t).Connect(t)
	conn.MustExec("CREATE TABLE t (id int PRIMARY KEY); INSERT INTO t VALUES (1), (2); PREPARE d AS DELETE FROM t WHERE id = $1")
	expectPlan(t, conn, "EXECUTE d (1)", "Delete on t; Index Scan using t_pkey on t (id =)")
	conn.MustExec("EXPLAIN ANALYZE EXECUTE d (2)")
	conn.ExpectRows("SELECT * FROM t", "1")
}

func TestExplainAsJSONNestsTheOperators(t *testing.T) {
	conn := harness.StartEddy(t).Connect(t)
	conn.MustExec("CREATE TABLE t (id int PRIMARY KEY); INSERT INTO t VALUES (1), (2), (3)")
	got := conn.Value("EXPLAIN (ANALYZE, TIMING OFF, SUMMARY OFF, FORMAT JSON) SELECT (SELECT id FROM t u WHERE u.id + 1 = 2) FROM t " +
		"WHERE id > 1 LIMIT 5")
	const want = `[{"Plan": {"Node Type": "Limit", "Actual Rows": 2, "Actual Loops": 1, "Plans": [
		{"Node Type": "Index Scan", "Relation Name": "t", "Index Name": "t_pkey", "Actual Rows": 2, "Actual Loops": 1},
		{"Node Type": "Subquery", "Actual Rows": 1, "Actual Loops": 1, "Plans": [
			{"Node Type": "Seq Scan", "Relation Name": "t", "Actual Rows": 1, "Actual Loops": 1}]}]}}]`
	if conn.Value("SELECT $1::text::jsonb = $2::text::jsonb", got, want) != "t" {
		t.Errorf("got %s\nwant %s", got, want)
	}
}
