package live_test

import (
	"strings"
	"testing"
)

func TestSubscriptionFollowsPartitionsAndChildren(t *testing.T) {
	f := start(t, `CREATE TABLE p (id int, k int) PARTITION BY LIST (k); CREATE TABLE one PARTITION OF p FOR VALUES IN (1);
		CREATE TABLE two (k int, id int); INSERT INTO two VALUES (2, 20);
		CREATE TABLE parent (id int); CREATE TABLE child (id int); INSERT INTO child VALUES (5);
		CREATE TABLE hollow (id int) PARTITION BY HASH (id); CREATE VIEW seen AS SELECT * FROM p`, failOnFallback(t))
	queries := []string{
		"SELECT * FROM p", "SELECT k, sum(id) FROM seen GROUP BY k", "SELECT id FROM p ORDER BY id DESC LIMIT 1",
		"SELECT tableoid::int, id FROM p WHERE k = (SELECT max(k) FROM p)", "SELECT id FROM parent", "SELECT count(*) FROM hollow",
	}
	for _, query := range queries {
		f.MustExec("SUBSCRIBE (group = 'g') " + query)
		if mode := f.Rows("EXPLAIN SUBSCRIBE " + query)[0][0]; !strings.Contains(mode, "incremental") {
			t.Errorf("%s: %s", query, mode)
		}
	}
	r := newReplica(t)
	for _, statement := range []string{
		"INSERT INTO p VALUES (10, 1)",
		"ALTER TABLE p ATTACH PARTITION two FOR VALUES IN (2)",
		"INSERT INTO two VALUES (2, 21)",
		"UPDATE p SET k = 3 - k",
		"CREATE TABLE rest PARTITION OF p DEFAULT; INSERT INTO p VALUES (30, 3)",
		"ALTER TABLE p DETACH PARTITION one",
		"INSERT INTO one VALUES (99, 1)",
		"TRUNCATE two",
		"DROP TABLE rest",
		"ALTER TABLE child INHERIT parent",
		"CREATE TABLE grandchild () INHERITS (child); INSERT INTO grandchild VALUES (6)",
		"ALTER TABLE child NO INHERIT parent",
		"CREATE TABLE whole PARTITION OF hollow FOR VALUES WITH (MODULUS 1, REMAINDER 0); INSERT INTO hollow VALUES (1)",
	} {
		f.MustExec(statement)
		r.apply(f.fetch("GROUP 'g'"))
		for i, query := range queries {
			f.expectFresh(r, query, int64(i+1))
		}
	}
}

func TestPartitionsOutliveARestart(t *testing.T) {
	f := start(t, `CREATE TYPE mood AS ENUM ('sad', 'fine'); CREATE TABLE p (m mood, id int) PARTITION BY RANGE (m);
		CREATE TABLE low PARTITION OF p FOR VALUES FROM (MINVALUE) TO ('fine');
		CREATE TABLE high PARTITION OF p DEFAULT PARTITION BY HASH (m);
		CREATE TABLE whole PARTITION OF high FOR VALUES WITH (MODULUS 1, REMAINDER 0)`, failOnFallback(t))
	const query = "SELECT id FROM p WHERE m < 'fine'"
	f.MustExec("SUBSCRIBE (group = 'g') " + query)
	f.restart()
	f.MustExec("ALTER TYPE mood ADD VALUE 'so-so' BEFORE 'fine'")
	f.ExpectRows("INSERT INTO p VALUES ('so-so', 1), ('fine', 2) RETURNING tableoid::regclass", "low", "whole")
	f.ExpectRows("SELECT pg_get_expr(relpartbound, oid) FROM pg_class WHERE relname = 'low'", "FOR VALUES FROM (MINVALUE) TO ('fine')")
	r := newReplica(t)
	r.apply(f.fetch("GROUP 'g'"))
	f.expectFresh(r, query, 1)
}
