package live_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/eddydb/eddy/subscriptions/live"
	"github.com/eddydb/eddy/tests/harness"
)

const randomTables = `CREATE TABLE a (id int PRIMARY KEY, k int, v int); CREATE INDEX ON a (k);
	CREATE TABLE b (id int PRIMARY KEY, k int, v int); CREATE INDEX ON b (k, v);
	CREATE TABLE c (id int, k int, v int);
	CREATE TABLE d (id smallint, k bigint, v int, PRIMARY KEY (k, id)); CREATE INDEX ON d (v DESC) WHERE id > 1;
	CREATE TABLE p (id int, k int, v int, UNIQUE (id, k)) PARTITION BY RANGE (k); CREATE INDEX ON p (v);
	CREATE TABLE p_low (v int, k int, id int); ALTER TABLE p ATTACH PARTITION p_low FOR VALUES FROM (MINVALUE) TO (2);
	CREATE TABLE p_two PARTITION OF p FOR VALUES FROM (2) TO (3) PARTITION BY LIST (id);
	CREATE TABLE p_first PARTITION OF p_two FOR VALUES IN (0, 1, 2); CREATE TABLE p_last PARTITION OF p_two DEFAULT;
	CREATE TABLE p_rest PARTITION OF p DEFAULT;
	CREATE TABLE heir (extra int) INHERITS (c);
	CREATE VIEW pairs AS SELECT k, a.id, b.v FROM a JOIN b USING (k);
	CREATE FUNCTION half(n bigint) RETURNS int IMMUTABLE RETURN n / 2;
	CREATE FUNCTION parity(n bigint) RETURNS int LANGUAGE plpgsql IMMUTABLE AS 'BEGIN RETURN n % 2; END';
	CREATE FUNCTION larger(int, int) RETURNS int LANGUAGE plpgsql IMMUTABLE AS 'BEGIN RETURN greatest($1, $2); END';
	CREATE AGGREGATE largest(int) (SFUNC = larger, STYPE = int);
	CREATE FUNCTION of_key(wanted bigint) RETURNS SETOF a LANGUAGE sql STABLE AS 'SELECT * FROM a WHERE k = wanted';
	CREATE FUNCTION count_in(name text, k int) RETURNS int LANGUAGE plpgsql STABLE AS $$
		DECLARE n int; BEGIN EXECUTE format('SELECT count(*) FROM %I WHERE k = $1', name) INTO n USING k; RETURN n; END $$;
	CREATE FUNCTION echo() RETURNS trigger LANGUAGE plpgsql AS $$
		BEGIN DELETE FROM c WHERE id = OLD.id; INSERT INTO c SELECT NEW.* WHERE NEW.v = 1; RETURN NULL; END $$;
	CREATE TRIGGER echo AFTER INSERT OR UPDATE OF v OR DELETE ON b FOR EACH ROW EXECUTE FUNCTION echo()`

var randomTableNames = []string{"a", "b", "c", "d", "p", "heir"}

// queries have only integer columns, and no ties under a LIMIT.
var queries = []string{
	"SELECT * FROM a",
	"SELECT k, count(*), max(v) FROM p GROUP BY k",
	"SELECT p.id, a.v FROM a JOIN p USING (k) WHERE p.v > 0",
	"SELECT * FROM a WHERE id = 3",
	"SELECT * FROM a WHERE id IN (1, 4, 9)",
	"SELECT * FROM a WHERE id > 2 AND id <= 6",
	"SELECT id, v FROM a WHERE k = 2",
	"SELECT id FROM a WHERE k IS NULL",
	"SELECT v FROM a WHERE k BETWEEN 1 AND 2",
	"SELECT id FROM b WHERE k = 1 AND v >= 2",
	"SELECT k FROM c WHERE v < 3",
	"SELECT a.id, b.v FROM a JOIN b ON b.id = a.k",
	"SELECT a.v, b.id FROM a JOIN b ON b.k = a.k WHERE a.id = 2",
	"SELECT a.id, b.id FROM a LEFT JOIN b ON b.k = a.v",
	"SELECT a.id, c.id FROM a RIGHT JOIN c ON c.k = a.id",
	"SELECT a.id, b.id FROM a FULL JOIN b ON a.k = b.k",
	"SELECT a.v, c.v FROM a CROSS JOIN c WHERE a.id < 3",
	"SELECT x.id, y.id, c.v FROM a x JOIN a y ON y.id = x.v JOIN c ON c.k < y.k",
	"SELECT count(*), sum(v), min(k), max(id) FROM a",
	"SELECT k, count(DISTINCT v), max(v) FROM b GROUP BY k HAVING count(*) > 1",
	"SELECT DISTINCT k, v FROM c",
	"SELECT k, (array_agg(b ORDER BY id))[1].v FROM b WHERE id = ANY (ARRAY(SELECT v FROM a)) GROUP BY k",
	"SELECT * FROM a ORDER BY id DESC LIMIT 2",
	"SELECT * FROM b ORDER BY k, v, id LIMIT 3 OFFSET 1",
	"SELECT id FROM a WHERE EXISTS (SELECT FROM b WHERE b.k = a.k)",
	"SELECT id FROM a WHERE NOT EXISTS (SELECT FROM b WHERE b.id = a.v)",
	"SELECT id FROM a WHERE v NOT IN (SELECT v FROM c WHERE k = 1)",
	"SELECT id, (SELECT max(v) FROM b WHERE b.k = a.k) FROM a WHERE id < 5",
	"SELECT n, count(*) FROM (SELECT k, count(*) n FROM a GROUP BY k) s GROUP BY n",
	"SELECT id, rank() OVER (PARTITION BY k ORDER BY v), sum(v) OVER (ORDER BY id ROWS 2 PRECEDING) FROM a",
	"SELECT * FROM (SELECT id, k, lag(v) OVER (PARTITION BY k ORDER BY id) FROM b) s WHERE k = 1",
	"SELECT k, v, grouping(k, v), count(*), mode() WITHIN GROUP (ORDER BY id) FROM c GROUP BY CUBE (k, v)",
	"SELECT * FROM b ORDER BY k FETCH FIRST 2 ROWS WITH TIES",
	"SELECT k FROM a UNION SELECT v FROM b",
	"SELECT k FROM a WHERE id = 1 UNION ALL SELECT k FROM c",
	"SELECT k FROM a INTERSECT ALL SELECT k FROM b",
	"SELECT v FROM c EXCEPT ALL SELECT v FROM a",
	"WITH t AS MATERIALIZED (SELECT k, sum(v) s FROM b GROUP BY k) SELECT x.k, y.k FROM t x JOIN t y ON x.s = y.k",
	"WITH RECURSIVE up AS (SELECT id, k FROM a WHERE id = 4 UNION SELECT a.id, a.k FROM a JOIN up ON a.id = up.k) TABLE up",
	"SELECT a.id, top.id FROM a LEFT JOIN LATERAL (SELECT id FROM b WHERE b.k = a.k ORDER BY v DESC, id LIMIT 1) top ON true",
	"SELECT DISTINCT ON (k) k, id FROM b ORDER BY k, v, id",
	"SELECT id, e::int FROM a, jsonb_array_elements_text(jsonb_build_array(k, v)) e WHERE to_jsonb(a) @> '{\"k\": 1}'",
	"SELECT id FROM a WHERE (k, v) >= ALL (SELECT k, v FROM b)",
	"SELECT id FROM a WHERE id = 1 OR (k, v) IN (SELECT v, k FROM c)",
	`SELECT a.id FROM a, LATERAL (SELECT count(*) n FROM c WHERE c.k = a.k) s
		WHERE n < 3 ORDER BY EXISTS (SELECT FROM b WHERE b.id = a.v), a.id LIMIT 2`,
	"SELECT * FROM pairs WHERE k = 1",
	"SELECT * FROM of_key(2)",
	"SELECT parity(k), largest(v) FROM b GROUP BY 1",
	"SELECT id, count_in('d', k) FROM a WHERE id < 4",
	"SELECT count_in(CASE WHEN count_in('a', 1) > 0 THEN 'b' ELSE 'c' END, 2)",
}

func pick[T any](random *rand.Rand, from ...T) T { return from[random.IntN(len(from))] }

func randomWrite(random *rand.Rand) string {
	switch table := pick(random, randomTableNames...); random.IntN(40) {
	case 0:
		return "TRUNCATE " + table
	case 2:
		return `ALTER TABLE p DETACH PARTITION p_low; DELETE FROM p_low WHERE id % 3 = 0;
			ALTER TABLE p ATTACH PARTITION p_low FOR VALUES FROM (MINVALUE) TO (2)`
	case 1:
		return pick(random, "CREATE INDEX IF NOT EXISTS extra ON "+table+" (v)", "DROP INDEX IF EXISTS extra")
	}
	return randomRowWrite(random)
}

func breaksKey(err error) bool {
	return slices.Contains([]string{"23502", "23505"}, harness.SQLState(err))
}

func randomRowWrite(random *rand.Rand) string {
	table, id := pick(random, randomTableNames...), random.IntN(10)
	value := func() string { return pick(random, "NULL", "0", "1", "1", "2", "2", "3", "4") }
	switch n := random.IntN(40); {
	case n < 6:
		return fmt.Sprintf("DELETE FROM %s WHERE %s = %d", table, pick(random, "id", "k"), id)
	case n < 11:
		return fmt.Sprintf("UPDATE %s SET id = %d WHERE id = %d", table, random.IntN(10), id)
	case n < 15:
		return fmt.Sprintf(pick(random,
			"INSERT INTO a VALUES (%d, %s, 0) ON CONFLICT (id) DO UPDATE SET k = excluded.k, v = a.k",
			"MERGE INTO b USING (VALUES (%d, %s::int)) s (id, k) ON b.id = s.id WHEN MATCHED THEN DELETE WHEN NOT MATCHED THEN INSERT "+
				"VALUES (s.id, s.k, 1)",
			"WITH moved AS (DELETE FROM c WHERE id = %d RETURNING *) UPDATE a SET v = %s FROM moved WHERE a.id = moved.k",
		), id, value())
	case n < 24:
		return fmt.Sprintf("UPDATE %s SET %s = %s WHERE id %s %d", table, pick(random, "k", "v"), value(), pick(random, "=", "=", ">"), id)
	}
	return fmt.Sprintf("INSERT INTO %s VALUES (%d, %s, %s)", table, id, value(), value())
}

// randomTransaction undoes the statements that break a key or deadlock, and some others.
func randomTransaction(random *rand.Rand, c *harness.Conn) error {
	if _, err := c.Try("BEGIN"); err != nil {
		return err
	}
	for range 1 + random.IntN(4) {
		_, err := c.Try("SAVEPOINT s; " + randomWrite(random))
		if breaksKey(err) || slices.Contains([]string{"40P01", "42P07"}, harness.SQLState(err)) || err == nil && random.IntN(8) == 0 {
			_, err = c.Try("ROLLBACK TO s")
		}
		if err != nil {
			return err
		}
	}
	_, err := c.Try(pick(random, "COMMIT", "COMMIT", "COMMIT", "COMMIT", "ROLLBACK"))
	return err
}

func (f *fixture) expectFresh(r *replica, query string, ids ...int64) {
	f.t.Helper()
	r.expect(query, f.Rows(query), ids...)
}

func (r *replica) expect(query string, fresh [][]string, ids ...int64) {
	r.t.Helper()
	var want []string
	for _, row := range fresh {
		want = append(want, strings.ToLower("["+strings.Join(row, ",")+"]"))
	}
	slices.Sort(want)
	for _, id := range ids {
		if !slices.Equal(r.sorted(id), want) {
			r.t.Fatalf("%s\nsubscription %d, at seq %d:\n holds %v\n fresh %v", query, id, r.seq, r.sorted(id), want)
		}
	}
}

func eachSeed(t *testing.T, seeds uint64, test func(*testing.T, *rand.Rand)) {
	for seed := range seeds {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) { test(t, rand.New(rand.NewPCG(seed, 0))) })
	}
}

func TestDiffsAddUpToAFreshSelect(t *testing.T) {
	eachSeed(t, 2, func(t *testing.T, random *rand.Rand) {
		f, r := start(t, randomTables, failOnFallback(t)), newReplica(t)
		for _, query := range queries {
			f.MustExec("SUBSCRIBE (group = 'g') " + query)
		}
		r.apply(f.fetch("GROUP 'g'"))
		for range 70 {
			if err := randomTransaction(random, f.Conn); err != nil {
				t.Fatal(err)
			}
			diffs := f.fetch("GROUP 'g'")
			r.apply(diffs)
			if len(diffs) > 0 && diffs[0].seq != r.seq {
				t.Fatalf("one commit gave diffs from seq %d to %d", diffs[0].seq, r.seq)
			}
			for i, query := range queries {
				f.expectFresh(r, query, int64(i+1))
			}
		}
	})
}

// write runs a transaction over and over on several connections, and makes queries fall behind
// now and then. It returns a function that stops them.
func (f *fixture) write(random *rand.Rand, transaction func(*rand.Rand, *harness.Conn) error) (stop func()) {
	var writers sync.WaitGroup
	stopped := make(chan struct{})
	for range 3 {
		c, random := f.connect(), rand.New(rand.NewPCG(random.Uint64(), 0))
		writers.Go(func() {
			for {
				if err := transaction(random, c); err != nil {
					f.t.Error(err)
					c.Disconnect()
					return
				}
				if random.IntN(4) == 0 {
					f.clock.Advance(live.MaxLag + time.Millisecond)
				}
				select {
				case <-stopped:
					return
				default:
				}
			}
		})
	}
	stop = sync.OnceFunc(func() {
		close(stopped)
		writers.Wait()
	})
	f.t.Cleanup(stop)
	return stop
}

// follower fetches as an unreliable client does: it loses replies, and at times goes back to an
// older copy of what it holds.
type follower struct {
	*replica
	target string
	backup *replica
}

func (r *replica) clone() *replica {
	c := newReplica(r.t)
	for id, rows := range r.rows {
		c.rows[id] = slices.Clone(rows)
	}
	c.seq = r.seq
	return c
}

func (c *follower) step(f *fixture, random *rand.Rand) {
	f.t.Helper()
	diffs := f.fetch(after(c.target, c.seq) + pick(random, "", "", " LIMIT 1", " LIMIT 5"))
	switch random.IntN(12) {
	case 0, 1:
	case 2:
		c.backup = c.clone()
	case 3:
		c.replica = c.backup.clone()
	default:
		c.apply(diffs)
	}
}

func (c *follower) drain(f *fixture) {
	f.t.Helper()
	for diffs := []diff{{}}; len(diffs) > 0; c.apply(diffs) {
		diffs = f.fetch(after(c.target, c.seq))
	}
}

func follow(t *testing.T, target string) *follower {
	return &follower{replica: newReplica(t), target: target, backup: newReplica(t)}
}

const lasting = "ttl = '1 year'"

func TestSubscribersArriveAmidConcurrentWrites(t *testing.T) {
	eachSeed(t, 2, func(t *testing.T, random *rand.Rand) {
		f := start(t, randomTables, failOnFallback(t))
		stop := f.write(random, randomTransaction)
		var followers []*follower
		var followed []string
		for range 40 {
			query := pick(random, queries...)
			followers, followed = append(followers, follow(t, f.Value("SUBSCRIBE ("+lasting+") "+query))), append(followed, query)
			f.MustExec("UNSUBSCRIBE " + f.Value("SUBSCRIBE ("+lasting+") "+pick(random, queries...)))
			for range 5 {
				pick(random, followers...).step(f, random)
			}
		}
		stop()
		for i, c := range followers {
			c.drain(f)
			f.expectFresh(c.replica, followed[i], number(t, c.target))
		}
	})
}

func TestGroupMembersAgreeAtEveryFetch(t *testing.T) {
	// Each commit adds as much to debit as to credit, so these are always equal.
	totals := []string{
		"SELECT sum(n) FROM debit",
		"SELECT sum(n) FROM credit",
		"SELECT sum(n) / 500 FROM credit, generate_series(1, 500)",
		"SELECT (SELECT n FROM debit WHERE id = 0) + (SELECT n FROM credit WHERE id = 1)",
	}
	eachSeed(t, 2, func(t *testing.T, random *rand.Rand) {
		f := start(t, `CREATE TABLE debit (id int PRIMARY KEY, n int); INSERT INTO debit VALUES (0, 0), (1, 0);
			CREATE TABLE credit (id int PRIMARY KEY, n int); INSERT INTO credit VALUES (0, 0), (1, 0)`)
		stop := f.write(random, func(random *rand.Rand, c *harness.Conn) error {
			change := fmt.Sprintf(" SET n = n + %d WHERE id = %d;", pick(random, -1, 1, 2), random.IntN(2))
			_, err := c.Try("UPDATE debit" + change + "UPDATE credit" + change)
			return err
		})
		c, members := follow(t, "GROUP 'g'"), 0
		for step := range 120 {
			if step%12 == 0 {
				f.MustExec("SUBSCRIBE (group = 'g', " + lasting + ") " + totals[members%len(totals)])
				members++
			}
			c.step(f, random)
			for id, rows := range c.rows {
				if len(rows) != 1 || !slices.Equal(rows, c.rows[1]) {
					t.Fatalf("at seq %d member %d disagrees: %v", c.seq, id, c.rows)
				}
			}
		}
		stop()
		c.drain(f)
		for id := range members {
			f.expectFresh(c.replica, totals[0], int64(id+1))
		}
	})
}
