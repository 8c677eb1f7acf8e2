package tasks

import (
	"math/rand/v2"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/eddydb/eddy/tests/harness"
)

// Whatever is done to a task while it runs, each recorded run takes effect once and no other does.
func TestRunsUnderContention(t *testing.T) {
	const body = " AS $$INSERT INTO log SELECT max(n)::text FROM a$$"
	w := start(t)
	w.MustExec("CREATE TABLE a (n int); SCHEDULE 't' EVERY 1 SECOND" + body)
	statements := []string{
		"SCHEDULE OR REPLACE 't' EVERY 1 SECOND" + body, "SCHEDULE OR REPLACE 't' ONCE AFTER 0" + body,
		"SCHEDULE OR REPLACE 't' ON CHANGE OF a" + body,
		"ALTER SCHEDULE 't' PAUSE", "ALTER SCHEDULE 't' RESUME", "ALTER SCHEDULE 't' RUN NOW",
		"SCHEDULE OR REPLACE 'u' ON CHANGE OF a, log AS 'SELECT 1'", "UNSCHEDULE IF EXISTS 'u'",
		"INSERT INTO a VALUES (1)", "SELECT * FROM eddy.tasks",
	}
	levels := []string{"READ COMMITTED", "REPEATABLE READ", "SERIALIZABLE"}
	var clients sync.WaitGroup
	for seed := range uint64(4) {
		conn, random := w.eddy.Connect(t), rand.New(rand.NewPCG(seed, 0))
		pick := func(from ...string) string { return from[random.IntN(len(from))] }
		clients.Go(func() {
			for range 200 {
				for _, sql := range []string{
					"BEGIN ISOLATION LEVEL " + pick(levels...), pick(statements...), pick(statements...), pick(statements...),
					pick("COMMIT", "COMMIT", "ROLLBACK"),
				} {
					if _, err := conn.Try(sql); err != nil && !slices.Contains([]string{"40001", "40P01", "25P02"}, harness.SQLState(err)) {
						t.Errorf("%s: %v", sql, err)
					}
				}
				w.clock.Advance(300 * time.Millisecond)
			}
		})
	}
	clients.Wait()
	w.MustExec("SCHEDULE OR REPLACE 't' ON CHANGE OF a" + body + "; ALTER SCHEDULE 't' PAUSE; INSERT INTO a VALUES (2)")
	w.pass(time.Second)
	w.MustExec("ALTER SCHEDULE 't' RESUME")
	w.AwaitRows("SELECT max(v) FROM log", "2")
	w.restartAfter(0)
	w.ExpectRows("SELECT run_count = (SELECT count(*) FROM log) FROM eddy.tasks WHERE name = 't'", "t")
}
