package live_test

import (
	"slices"
	"testing"

	"github.com/eddydb/eddy/server"
	"github.com/eddydb/eddy/tests/harness"
)

// Each statement writes more than a transaction of this server may hold in memory.
func TestTransactionsThatSpill(t *testing.T) {
	f := start(t, "CREATE TABLE wide (id int PRIMARY KEY, n int, pad text); CREATE TABLE kind AS SELECT generate_series(0, 9) n",
		harness.WithMemory(server.MinMemory))
	queries := []string{
		"SELECT n, count(*), sum(id) FROM wide JOIN kind USING (n) GROUP BY n",
		"SELECT id, n FROM wide WHERE n = 3 ORDER BY id DESC LIMIT 3",
		"SELECT id, rank() OVER (ORDER BY n) FROM wide WHERE id BETWEEN 5 AND 9",
	}
	for _, query := range queries {
		f.MustExec("SUBSCRIBE (group = 'all') " + query)
	}
	held := newReplica(t)
	for _, step := range []struct{ sql, totals string }{
		{"INSERT INTO wide SELECT id, id % 10, repeat('x', 20000) FROM generate_series(1, 1000) id", "1000|4500"},
		{"CREATE INDEX ON wide (n, left(pad, 2000)); UPDATE wide SET n = 9 - n WHERE id > 5", "1000|4485"},
		{
			"BEGIN; UPDATE wide SET n = 3; SAVEPOINT s; DELETE FROM wide; ROLLBACK TO s; UPDATE wide SET n = 1 WHERE id > 100; COMMIT",
			"1000|1200",
		},
		{"BEGIN; UPDATE wide SET n = 7; ROLLBACK; DELETE FROM wide WHERE id = 100", "999|1197"},
		{
			"UPDATE wide SET n = 2; TRUNCATE wide; INSERT INTO wide SELECT id, 3, repeat('y', 20000) FROM generate_series(1, 600) id",
			"600|1800",
		},
	} {
		f.MustExec(step.sql)
		f.ExpectRows("SELECT count(*), sum(n) FROM wide", step.totals)
		held.apply(f.fetch("GROUP 'all'"))
		for i, query := range queries {
			fresh := f.fetch(f.Value("SUBSCRIBE " + query))[0].added
			slices.Sort(fresh)
			if !slices.Equal(held.sorted(int64(i+1)), fresh) {
				t.Fatalf("after %s\n%s\n got %q\nwant %q", step.sql, query, held.sorted(int64(i+1)), fresh)
			}
		}
	}
	f.ExpectError("23505", "INSERT INTO wide SELECT 1000 + id % 999, 0, repeat('z', 20000) FROM generate_series(1, 1000) id")
	f.restart()
	f.ExpectRows("SELECT count(*), sum(n) FROM wide WHERE n = 3", "600|1800")
}
