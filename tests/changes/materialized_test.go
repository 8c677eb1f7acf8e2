package changes

import (
	"testing"

	"github.com/eddydb/eddy/tests/harness"
)

func TestRefreshIsLogged(t *testing.T) {
	conn := harness.StartEddy(t).Connect(t)
	conn.MustExec("CREATE TABLE t AS SELECT generate_series(1, 2) AS n")
	conn.MustExec("CREATE MATERIALIZED VIEW m AS SELECT n FROM t; CREATE UNIQUE INDEX ON m (n)")
	conn.MustExec("ENABLE CDC")
	conn.MustExec("REFRESH MATERIALIZED VIEW m")
	conn.MustExec("UPDATE t SET n = 3 WHERE n = 1")
	conn.MustExec("REFRESH MATERIALIZED VIEW CONCURRENTLY m")
	conn.MustExec("REFRESH MATERIALIZED VIEW m WITH NO DATA")
	conn.ExpectRows("SELECT concat(op, ' ', old_row->>'n', new_row->>'n') FROM eddy.changes WHERE table_name = 'm'",
		"truncate ", "insert 1", "insert 2", "delete 1", "insert 3", "truncate ")
}

func TestRefreshLargerThanMemory(t *testing.T) {
	conn := harness.StartEddy(t, harness.WithMemory(16<<20)).Connect(t)
	conn.MustExec("CREATE TABLE start AS SELECT 1 AS n")
	conn.MustExec("CREATE MATERIALIZED VIEW m AS SELECT i, repeat('x', 1000) FROM start, generate_series(n, n + 19999) i")
	conn.MustExec("CREATE UNIQUE INDEX ON m (i); UPDATE start SET n = 5001")
	conn.MustExec("REFRESH MATERIALIZED VIEW CONCURRENTLY m")
	conn.ExpectRows("SELECT count(*), min(i), max(i) FROM m", "20000|5001|25000")
}
