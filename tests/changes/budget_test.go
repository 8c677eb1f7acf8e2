package changes

import (
	"fmt"
	"strings"
	"testing"

	"github.com/eddydb/eddy/server"
	"github.com/eddydb/eddy/sql/memory"
	"github.com/eddydb/eddy/tests/harness"
)

// A budget of 4 MiB holds a small part of these rows, and their locks only in compact form.
const smallBudget, manyRows = 4 << 20, 40_000

func startWithSmallBudget(t *testing.T) (*harness.Eddy, *memory.Pool) {
	budget := memory.NewBudget(smallBudget)
	withBudget := func(config *server.Config) { config.Budget = budget }
	return harness.StartEddy(t, harness.WithMemory(server.MinMemory), withBudget), budget
}

func TestACapturedTransactionLargerThanTheBudget(t *testing.T) {
	eddy, budget := startWithSmallBudget(t)
	conn, writer := eddy.Connect(t), eddy.Connect(t)
	conn.MustExec("CREATE TABLE t (id int PRIMARY KEY, n int); INSERT INTO t VALUES (0, 0); ENABLE CDC WITH (capacity = 1000000)")

	writer.MustExec("INSERT INTO t SELECT n, 1 FROM generate_series(1, $1::int) n", manyRows/2)
	var rows strings.Builder
	for id := manyRows/2 + 1; id <= manyRows; id++ {
		fmt.Fprintf(&rows, "%d\t1\n", id)
	}
	if _, err := writer.PgConn().CopyFrom(t.Context(), strings.NewReader(rows.String()), "COPY t FROM STDIN"); err != nil {
		t.Fatal(err)
	}

	writer.MustExec("BEGIN; UPDATE t SET n = 2 WHERE id > 0")
	if used := budget.Used(); used < manyRows*8 || used > smallBudget {
		t.Errorf("the budget counts %d bytes", used)
	}
	conn.ExpectRows("SELECT id FROM t FOR UPDATE SKIP LOCKED", "0")
	waiter := conn.StartBlocked("SELECT FROM t WHERE id = $1 FOR SHARE", manyRows)
	writer.MustExec("COMMIT")
	waiter.ExpectTag("SELECT 1")

	writer.MustExec("DELETE FROM t WHERE id > 0")
	conn.ExpectRows("SELECT op, count(*), count(*) = max(seq) - min(seq) + 1 FROM eddy.changes GROUP BY 1 ORDER BY min(seq)",
		"insert|40001|t", "update|40000|t", "delete|40000|t")
	eddy.Stop()
	if used := budget.Used(); used != 0 {
		t.Errorf("%d bytes of the budget were never given back", used)
	}
}

func TestATransactionThatCannotSpillFailsAlone(t *testing.T) {
	eddy, _ := startWithSmallBudget(t)
	conn := eddy.Connect(t)
	conn.MustExec("BEGIN; CREATE TABLE t AS SELECT 1 n; SAVEPOINT s")
	conn.ExpectError("53200", "SELECT count(pg_notify('c', n || repeat('x', 7000))::text) FROM generate_series(1, 1000) n")
	conn.MustExec("ROLLBACK TO s; SELECT count(pg_notify('c', n || repeat('x', 7000))::text) FROM generate_series(1, 100) n; COMMIT")
	conn.ExpectRows("TABLE t", "1")
}

func TestKeysThatAwaitTheirCheckDrawFromTheBudget(t *testing.T) {
	eddy, _ := startWithSmallBudget(t)
	conn := eddy.Connect(t)
	conn.MustExec("CREATE TABLE parent (id int PRIMARY KEY); CREATE TABLE child (parent int REFERENCES parent DEFERRABLE)")
	conn.MustExec("INSERT INTO parent SELECT generate_series(1, $1::int)", manyRows)
	conn.ExpectError("53200", "INSERT INTO child TABLE parent")

	inTenParts := strings.Repeat("INSERT INTO child SELECT id FROM parent LIMIT 4000;", 10)
	conn.MustExec(inTenParts)
	conn.ExpectError("53200", "SET CONSTRAINTS ALL DEFERRED;"+inTenParts)

	conn.MustExec("CREATE TABLE repeated (n int UNIQUE DEFERRABLE)")
	conn.ExpectError("53200", "INSERT INTO repeated SELECT id / 4 FROM parent")
}
