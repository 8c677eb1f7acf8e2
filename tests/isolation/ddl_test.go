package isolation

import (
	"testing"

	"github.com/eddydb/eddy/tests/harness"
)

func TestDDLAndOtherStatementsWaitForEachOther(t *testing.T) {
	runRaces(t, map[string]race{
		"index after a writer": {
			first: "INSERT INTO t VALUES (3, 10)", second: "CREATE UNIQUE INDEX ON t (n)", then: "COMMIT", code: "23505",
		},
		"not null after a writer": {
			first: "INSERT INTO t VALUES (3)", second: "ALTER TABLE t ALTER n SET NOT NULL", then: "COMMIT", code: "23502",
		},
		"rewrite after a writer": {first: "INSERT INTO t VALUES (3, 30)", second: "ALTER TABLE t ALTER n TYPE bigint USING n + 1",
			then: "COMMIT",
			tag:  "ALTER TABLE", rows: []string{"1|11", "2|21", "3|31"}},
		"truncate after a writer": {
			first: "INSERT INTO t VALUES (3, 30)", second: "TRUNCATE t", then: "COMMIT", tag: "TRUNCATE TABLE", rows: []string{},
		},
		"drop after a reader":  {first: "SELECT * FROM t", second: "DROP TABLE t", then: "SELECT * FROM t; COMMIT", tag: "DROP TABLE"},
		"reader after a drop":  {first: "DROP TABLE t", second: "SELECT * FROM t", then: "COMMIT", code: "42P01"},
		"reader after no drop": {first: "DROP TABLE t", second: "SELECT * FROM t", then: "ROLLBACK", tag: "SELECT 2"},
		"writer after an index": {
			first: "CREATE UNIQUE INDEX ON t (n)", second: "INSERT INTO t VALUES (3, 10)", then: "COMMIT", code: "23505",
		},
		"writer after a default": {first: "ALTER TABLE t ALTER n SET DEFAULT 7", second: "INSERT INTO t VALUES (3)", then: "COMMIT",
			tag: "INSERT 0 1", rows: []string{"1|10", "2|20", "3|7"}},
		"writer after a new table": {first: "DROP TABLE t; CREATE TABLE t (n int, id int)", second: "INSERT INTO t VALUES (1, 2)",
			then: "COMMIT",
			tag:  "INSERT 0 1", rows: []string{"2|1"}},
		"table after no table": {first: "CREATE TABLE u (a int)", second: "CREATE TABLE u (b int)", then: "ROLLBACK", tag: "CREATE TABLE"},
	})
}

func TestRacingCreateTable(t *testing.T) {
	withPair(t, func(t *testing.T, a, b *harness.Conn) {
		a.MustExec("BEGIN; CREATE TABLE u (a int); INSERT INTO u VALUES (1)")
		b.ExpectError("42P01", "SELECT * FROM u")
		second := b.StartBlocked("CREATE TABLE u (b int)")
		a.MustExec("COMMIT")
		// PostgreSQL reports a unique violation in its catalog when it has had to wait.
		if _, err := second.Wait(); harness.SQLState(err) != "42P07" && harness.SQLState(err) != "23505" {
			t.Errorf("got error %v, want the name to be taken", err)
		}
		b.ExpectRows("SELECT a FROM u", "1")
	})
}

func TestDDLOnDifferentTablesIsAllKept(t *testing.T) {
	withPair(t, func(_ *testing.T, a, b *harness.Conn) {
		a.MustExec("BEGIN; CREATE TABLE u (a serial); INSERT INTO u DEFAULT VALUES")
		b.MustExec("CREATE TABLE v (b int); INSERT INTO v VALUES (2); ALTER TABLE t ADD c int DEFAULT 3")
		a.MustExec("COMMIT")
		b.ExpectRows("SELECT a, b, c FROM u, v, t WHERE id = 1", "1|2|3")
	})
}
