package changes

import (
	"testing"

	"github.com/eddydb/eddy/tests/harness"
)

func TestEventsOfPartitionsNameTheirRoot(t *testing.T) {
	conn := harness.StartEddy(t).Connect(t)
	conn.MustExec(`CREATE TABLE p (id int PRIMARY KEY, v text) PARTITION BY RANGE (id);
		CREATE TABLE low PARTITION OF p FOR VALUES FROM (0) TO (10);
		CREATE TABLE high (v text, id int NOT NULL); INSERT INTO high VALUES ('h', 10)`)
	conn.MustExec("SUBSCRIBE (name = 'copy') TO p, high")
	conn.ExpectError("0A000", "SUBSCRIBE TO low")
	const next = "SELECT table_name, op, key, old_row, new_row FROM eddy.consume('copy')"
	for _, step := range [][]string{
		{"INSERT INTO low VALUES (1, 'a')", `p|insert|{"id":1}|NULL|{"id":1,"v":"a"}`},
		{
			"ALTER TABLE p ATTACH PARTITION high FOR VALUES FROM (10) TO (20)",
			"high|truncate|NULL|NULL|NULL", `p|insert|{"id":10}|NULL|{"id":10,"v":"h"}`,
		},
		{"UPDATE high SET v = 'i'", `p|update|{"id":10}|{"id":10,"v":"h"}|{"id":10,"v":"i"}`},
		{"UPDATE p SET id = 2 WHERE id = 10", `p|delete|{"id":10}|{"id":10,"v":"i"}|NULL`, `p|insert|{"id":2}|NULL|{"id":2,"v":"i"}`},
		{"TRUNCATE low", `p|delete|{"id":1}|{"id":1,"v":"a"}|NULL`, `p|delete|{"id":2}|{"id":2,"v":"i"}|NULL`},
		{"INSERT INTO p VALUES (11, 'b')", `p|insert|{"id":11}|NULL|{"id":11,"v":"b"}`},
		{"CREATE INDEX ON p (v); ALTER TABLE low RENAME TO first; CREATE TABLE rest PARTITION OF p DEFAULT"},
		{"ALTER TABLE p RENAME v TO w", "p|truncate|NULL|NULL|NULL", `p|insert|{"id":11}|NULL|{"id":11,"w":"b"}`},
		{
			"ALTER TABLE p DETACH PARTITION high",
			`p|delete|{"id":11}|{"id":11,"w":"b"}|NULL`, `high|insert|{"id":11}|NULL|{"w":"b","id":11}`,
		},
		{"INSERT INTO p VALUES (30); DROP TABLE rest", `p|insert|{"id":30}|NULL|{"id":30,"w":null}`,
			`p|delete|{"id":30}|{"id":30,"w":null}|NULL`},
		{"INSERT INTO p VALUES (3); TRUNCATE p", `p|insert|{"id":3}|NULL|{"id":3,"w":null}`, "p|truncate|NULL|NULL|NULL"},
		{"INSERT INTO p VALUES (4)", `p|insert|{"id":4}|NULL|{"id":4,"w":null}`},
		{"DROP TABLE p", "p|truncate|NULL|NULL|NULL"},
	} {
		conn.MustExec(step[0])
		conn.ExpectRows(next, step[1:]...)
	}
}

func TestTaskOnChangeOfRootFollowsPartitions(t *testing.T) {
	conn := harness.StartEddy(t).Connect(t)
	conn.MustExec(`CREATE TABLE p (id int) PARTITION BY LIST (id); CREATE TABLE one PARTITION OF p FOR VALUES IN (1);
		CREATE TABLE two AS SELECT 2 AS id; CREATE TABLE total AS SELECT 0::bigint AS n`)
	conn.MustExec("SCHEDULE 'sum' ON CHANGE OF p AS $$UPDATE total SET n = (SELECT sum(id) FROM p)$$")
	conn.MustExec("INSERT INTO one VALUES (1)")
	conn.AwaitRows("SELECT n FROM total", "1")
	conn.MustExec("ALTER TABLE p ATTACH PARTITION two FOR VALUES IN (2)")
	conn.AwaitRows("SELECT n FROM total", "3")
}
