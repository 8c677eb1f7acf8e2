package live_test

import (
	"fmt"
	"runtime"
	"testing"
	"time"

	"github.com/eddydb/eddy/executor/incremental"
	"github.com/eddydb/eddy/subscriptions/live"
)

const chatTables = `CREATE TABLE users (id int PRIMARY KEY, name text); INSERT INTO users SELECT n, 'u' FROM generate_series(1, 9) n;
	CREATE TABLE posts (id int PRIMARY KEY, room int, author int); CREATE INDEX ON posts (room, id);
	INSERT INTO posts SELECT n, n, n FROM generate_series(1, 9) n`

// expectWork checks a subscription's mode, steps and runs, once it has seen every commit.
func (f *fixture) expectWork(id, want string) {
	f.t.Helper()
	f.fetch(id + " AFTER 0 LIMIT 1")
	f.ExpectRows("SELECT mode, steps, runs FROM eddy.subscriptions WHERE id = "+id, want)
}

func TestOnlyChangesThatCanMatterReachAQuery(t *testing.T) {
	const joined = "SELECT p.id, u.name FROM posts p JOIN users u ON u.id = p.author WHERE p.room = 2"
	for _, c := range []struct{ query, apart, near string }{
		{"SELECT * FROM posts WHERE room = 2", "INSERT INTO posts VALUES (10, 3, 2)", "UPDATE posts SET room = 2 WHERE id = 5"},
		{"SELECT * FROM posts WHERE author = 2", "DELETE FROM posts WHERE author <> 2", "UPDATE posts SET author = 1"},
		{"SELECT * FROM posts WHERE author IN (1, 3)", "DELETE FROM posts WHERE id = 2", "DELETE FROM posts WHERE id = 3"},
		{"SELECT * FROM posts WHERE author IS NULL", "DELETE FROM posts WHERE id = 2", "INSERT INTO posts VALUES (0)"},
		{
			"SELECT count(*) FROM posts WHERE author BETWEEN 3 AND 5", "DELETE FROM posts WHERE id IN (2, 6)",
			"DELETE FROM posts WHERE id = 5",
		},
		{
			"SELECT * FROM posts WHERE room = 4 AND author > 3", "INSERT INTO posts VALUES (10, 4, 1), (11, 5, 9)",
			"INSERT INTO posts VALUES (12, 4, 9)",
		},
		{"SELECT * FROM posts WHERE room = 2 OR author = 3", "INSERT INTO posts VALUES (10, 3, 2)", "INSERT INTO posts VALUES (11, 2, 3)"},
		{
			"SELECT id FROM posts WHERE id > 0 AND (room = 2 AND author = 3 OR room = 3 AND author = 2)",
			"INSERT INTO posts VALUES (10, 3, 3), (-1, 2, 3)", "INSERT INTO posts VALUES (11, 3, 2)",
		},
		{"SELECT * FROM users WHERE lower(name) = 'ann'", "UPDATE users SET name = 'Bo'", "INSERT INTO users VALUES (0, 'Ann')"},
		{joined, "UPDATE users SET name = 'x' WHERE id <> 2", "UPDATE users SET name = 'x' WHERE id = 2"},
		{joined + " ORDER BY p.id DESC LIMIT 3", "INSERT INTO posts VALUES (10, 3, 2)", "INSERT INTO posts VALUES (11, 2, 3)"},
		{
			"SELECT (SELECT count(*) FROM posts WHERE author = u.id) FROM users u WHERE id = 2", "DELETE FROM posts WHERE id = 3",
			"DELETE FROM posts",
		},
		{
			"SELECT id FROM users u WHERE id = 2 AND NOT EXISTS (SELECT FROM posts WHERE author = u.id)",
			"DELETE FROM posts WHERE id = 3", "DELETE FROM posts",
		},
	} {
		t.Run(c.query, func(t *testing.T) {
			f, r := start(t, chatTables, failOnFallback(t)), newReplica(t)
			f.MustExec("SUBSCRIBE " + c.query)
			f.MustExec(c.apart)
			f.expectWork("1", "incremental|0|1")
			f.MustExec(c.near)
			f.expectWork("1", "incremental|1|1")
			diffs := f.fetch("1")
			r.apply(diffs)
			if len(diffs) != 2 {
				t.Errorf("got %s, want a snapshot and a diff", diffs)
			}
		})
	}
}

func TestStateFollowsTheRowsThatAreShown(t *testing.T) {
	f := start(t, chatTables+"; INSERT INTO posts SELECT n, n % 9, n % 9 + 1 FROM generate_series(10, 3000) n", failOnFallback(t))
	r, ids := newReplica(t), map[string]int64{}
	for _, query := range []string{
		"SELECT p.id, c.n FROM posts p, LATERAL (SELECT count(*) n FROM posts WHERE room = p.id) c ORDER BY p.id DESC LIMIT 3",
		`SELECT p.id, length(name), n FROM posts p JOIN users u ON u.id = author
			LEFT JOIN (SELECT room, count(*) n FROM posts GROUP BY room) c ON c.room = p.id ORDER BY author, p.id DESC LIMIT 3 OFFSET 2`,
		"SELECT p.id, count(u.id) FROM posts p LEFT JOIN users u ON u.id = author GROUP BY p.id ORDER BY p.id DESC LIMIT 3",
		"SELECT id FROM posts WHERE room NOT IN (SELECT id FROM users WHERE id > 3) ORDER BY id DESC LIMIT 3",
		"SELECT id, rank() OVER (ORDER BY author DESC) r FROM posts ORDER BY r, id DESC LIMIT 3",
		"SELECT id, row_number() OVER (ORDER BY id DESC) FROM posts ORDER BY id DESC LIMIT 3",
		"SELECT count(*) FROM posts p WHERE id = 1 OR EXISTS (SELECT FROM users WHERE id = p.room)",
		"SELECT count(*) FROM posts p WHERE id = 1 OR room IN (SELECT id FROM users)",
		"SELECT count(*) FROM posts p WHERE id = 1 OR (room, 'u') IN (TABLE users)",
	} {
		ids[query] = number(t, f.Value("SUBSCRIBE (group = 'g') "+query))
	}
	for _, write := range []string{
		"INSERT INTO posts VALUES (3001, 3000, 9)", "DELETE FROM posts WHERE id > 2950", "DELETE FROM users WHERE id = 1",
	} {
		f.MustExec(write)
		r.apply(f.fetch("GROUP 'g'"))
		for query, id := range ids {
			f.expectFresh(r, query, id)
		}
		f.ExpectRows("SELECT query, mode, bytes FROM eddy.subscriptions WHERE mode <> 'incremental' OR bytes > 60000")
	}
}

func TestIdenticalSubscriptionsShareTheirWork(t *testing.T) {
	f := start(t, itemTable)
	f.MustExec("SUBSCRIBE SELECT n FROM item WHERE id = 1")
	f.repeat(3, bump)
	f.MustExec("SUBSCRIBE (format = 'objects') SELECT n FROM item WHERE id = 1; SUBSCRIBE SELECT n FROM item WHERE id = 2")
	f.expectWork("2", "incremental|3|1")
	f.expectWork("3", "incremental|0|1")
}

func TestLargeCommitGetsARun(t *testing.T) {
	f := start(t, itemTable, failOnFallback(t))
	f.MustExec("SUBSCRIBE SELECT count(*) FROM item")
	f.MustExec("INSERT INTO item SELECT generate_series(2, 2000), 0")
	f.expectWork("1", "incremental|0|2")
	f.MustExec("DELETE FROM item WHERE id > 1500")
	f.expectWork("1", "incremental|1|2")
	f.MustExec("TRUNCATE item")
	f.expectWork("1", "incremental|1|3")
	f.expect("1", "1 snapshot +[1]", "1 diff -[1] +[2000]", "1 diff -[2000] +[1500]", "1 diff -[1500] +[0]")
}

func TestJoinOverMoreKeysThanItWatches(t *testing.T) {
	const rows = 3 * incremental.MaxWatchedKeys
	f, r := start(t, chatTables, failOnFallback(t)), newReplica(t)
	f.MustExec(fmt.Sprintf(`INSERT INTO users SELECT generate_series(10, %d), 'u';
		INSERT INTO posts SELECT n, 1, n FROM generate_series(10, %[1]d) n`, rows))
	const query = "SELECT count(*), sum(length(name)) FROM posts p JOIN users u ON u.id = p.author WHERE room = 1"
	f.MustExec("SUBSCRIBE " + query)
	for id := 1; id <= rows; id += rows / 8 {
		f.MustExec("UPDATE users SET name = 'longer' WHERE id = $1", id) // posts has no index to find theirs by
		f.MustExec("UPDATE posts SET author = $1 WHERE id = $1 + 1", id)
		r.apply(f.fetch("1"))
		f.expectFresh(r, query, 1)
	}
	f.ExpectRows("SELECT mode, runs FROM eddy.subscriptions", "incremental|1")
}

func TestQueryIsMaintainedAgainAfterAnError(t *testing.T) {
	f := start(t, itemTable)
	f.MustExec("SUBSCRIBE SELECT 6 / (n - 1) FROM item")
	f.expect("1", "1 snapshot +[-6]")
	f.MustExec(bump)
	f.ExpectError("22012", "FETCH SUBSCRIPTION 1")
	f.repeat(2, bump)
	f.expect("1", "1 diff -[-6] +[6]", "1 diff -[6] +[3]")
	f.expectWork("1", "incremental|1|3")
}

func TestExpensiveQueriesDoNotHoldUpACheapOne(t *testing.T) {
	f := start(t, itemTable)
	for i := range min(live.MaxLongRuns, 2*runtime.GOMAXPROCS(0)) {
		f.MustExec(fmt.Sprintf("SUBSCRIBE SELECT %d, (SELECT count(*) FROM generate_series(1, n * 1000000000000)) FROM item", i))
	}
	cheap := f.Value("SUBSCRIBE (snapshot = off) SELECT n FROM item")
	for n := range 3 {
		f.MustExec(bump) // after which the others never finish
		f.expect(cheap, fmt.Sprintf("%s diff -[%d] +[%d]", cheap, n, n+1))
	}
	f.clock.Advance(time.Second)
	f.ExpectRows("SELECT DISTINCT id = "+cheap+", lag FROM eddy.subscriptions ORDER BY 1", "f|00:00:01", "t|00:00:00")
}
