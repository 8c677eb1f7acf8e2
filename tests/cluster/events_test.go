//go:build full

package cluster

import "testing"

func TestEventsLargerThanMemoryReachEveryNode(t *testing.T) {
	leader, second, _ := startWithOneVoter(t)
	db := leader.connect()
	db.MustExec("CREATE TABLE t (id int PRIMARY KEY, v text); INSERT INTO t SELECT n, repeat('x', 20000) FROM generate_series(1, 300) n")
	db.MustExec("ENABLE CDC")
	db.MustExec("ALTER TABLE t ADD w serial")
	db.MustExec("DELETE FROM t WHERE id = 1")
	second.connect().ExpectRows("SELECT op, count(*), min(seq), sum((new_row->>'w')::int) FROM eddy.changes GROUP BY 1 ORDER BY 3",
		"update|300|1|45150", "delete|1|301|NULL")
}
