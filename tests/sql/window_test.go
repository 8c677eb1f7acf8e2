package sql

import (
	"testing"

	"github.com/eddydb/eddy/tests/harness"
)

func TestWindowsShareSortsAndUseIndexes(t *testing.T) {
	conn := harness.StartEddy(t).Connect(t)
	conn.MustExec("CREATE TABLE t (id int PRIMARY KEY, k int, v int); CREATE INDEX by_k ON t (k, v)")
	conn.ExpectRows("EXPLAIN SELECT sum(id) OVER (PARTITION BY v), rank() OVER (PARTITION BY v ORDER BY k) FROM t",
		"Window", "  Window", "    Sort", "      Seq Scan on t")
	conn.ExpectRows("EXPLAIN SELECT * FROM (SELECT k, rank() OVER (PARTITION BY k ORDER BY v) FROM t) s WHERE k = 1",
		"Window", "  Index Scan using by_k on t (k =)")
	conn.ExpectRows("EXPLAIN SELECT * FROM t ORDER BY k FETCH FIRST 2 ROWS WITH TIES", "LimitWithTies", "  Index Scan using by_k on t")
}

// PostgreSQL 15, from which the scripts are recorded, does not have any_value.
func TestAnyValueSkipsNulls(t *testing.T) {
	conn := harness.StartEddy(t).Connect(t)
	conn.ExpectRows("SELECT any_value(x) FROM (VALUES (NULL), (7), (NULL)) t (x)", "7")
}
