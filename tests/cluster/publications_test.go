//go:build full

package cluster

import (
	"fmt"
	"testing"
)

func TestAFollowersDefinitionsRestoreOnTheLeader(t *testing.T) {
	leader, second, third := startWithOneVoter(t)
	db, follower := leader.connect(), second.connect()
	db.MustExec("CREATE TABLE t (id int PRIMARY KEY); SCHEDULE 'job' EVERY 1 HOUR AS 'SELECT 1'")
	follower.MustExec("SUBSCRIBE (name = 'rows') TO t")
	follower.MustExec("SUBSCRIBE (name = 'query') SELECT id FROM t")
	for _, p := range follower.Rows("SELECT pubname, obj_description(oid, 'pg_publication') FROM pg_publication") {
		db.MustExec("DROP PUBLICATION " + p[0])
		create := fmt.Sprintf("CREATE PUBLICATION %s WITH (publish = '')", p[0])
		follower.ExpectError("25006", create)
		db.MustExec(create)
		db.MustExec(fmt.Sprintf("COMMENT ON PUBLICATION %s IS $json$%s$json$", p[0], p[1]))
	}
	db.MustExec("INSERT INTO t VALUES (7)")

	reader := third.connect()
	reader.ExpectRows("SELECT name, paused FROM eddy.tasks", "job|t")
	if diffs := reader.Rows("FETCH SUBSCRIPTION " + reader.Value("SUBSCRIBE (name = 'query') SELECT id FROM t")); diffs[0][3] != "[[7]]" {
		t.Errorf("the query gives %q", diffs)
	}
	db.ExpectRows("SELECT key FROM eddy.consume('rows')", `{"id":7}`)
}
