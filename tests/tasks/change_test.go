package tasks

import (
	"testing"
	"time"
)

func watching(t *testing.T, body string) *world {
	w := start(t)
	w.MustExec("CREATE TABLE a (n int); CREATE TABLE b (n int); SCHEDULE 't' ON CHANGE OF a, b AS $$" + body + "$$")
	return w
}

func TestBurstBecomesOneRun(t *testing.T) {
	w := watching(t, "INSERT INTO log SELECT count(*)::text FROM b")
	w.MustExec("INSERT INTO a VALUES (1)")
	w.expectRuns("00:00:00")
	for range 20 {
		w.MustExec("INSERT INTO b VALUES (1)")
	}
	w.pass(900 * time.Millisecond)
	w.pass(100 * time.Millisecond)
	w.expectRuns("00:00:00", "00:00:01")
	w.ExpectRows("SELECT v FROM log ORDER BY v", "0", "20")
}

func TestWhatWakesATask(t *testing.T) {
	w := watching(t, "INSERT INTO a VALUES (0)")
	w.MustExec("INSERT INTO log VALUES ('elsewhere'); DELETE FROM a WHERE n = 7")
	w.MustExec("BEGIN; INSERT INTO a VALUES (1); ROLLBACK")
	w.pass(0)
	var runs []string
	for _, c := range []struct{ sql, at string }{
		{"INSERT INTO b VALUES (1)", "00:01:00"}, {"UPDATE b SET n = 2", "00:02:00"}, {"DELETE FROM b", "00:03:00"},
		{"TRUNCATE a", "00:04:00"},
		{"SCHEDULE 'other' ONCE AFTER 0 AS 'INSERT INTO b VALUES (3)'", "00:05:00"},
	} {
		w.pass(time.Minute) // in which its own write must not wake it
		w.MustExec(c.sql)
		runs = append(runs, c.at)
		w.expectRuns(runs...)
	}
	w.restartAfter(time.Minute)
	w.pass(time.Minute)
	w.expectRuns(runs...)
}

func TestRunFollowsTheLastChange(t *testing.T) {
	w := watching(t, "INSERT INTO log SELECT count(*)::text FROM a; "+nap)
	w.MustExec("INSERT INTO a VALUES (1)")
	w.awaitNap()
	w.MustExec("INSERT INTO a VALUES (2)")
	w.pass(napLength)
	w.awaitNap()
	w.pass(napLength)
	w.AwaitRows("SELECT v FROM log ORDER BY v", "1", "2")
}

func TestChangeOutlastsRestartAndPause(t *testing.T) {
	w := watching(t, "SELECT 1")
	w.MustExec("INSERT INTO a VALUES (1)")
	w.expectRuns("00:00:00")
	w.MustExec("INSERT INTO a VALUES (2)")
	w.restartAfter(time.Minute)
	w.expectRuns("00:00:00", "00:01:00")
	w.MustExec("ALTER SCHEDULE 't' PAUSE; INSERT INTO a VALUES (3)")
	w.pass(time.Minute)
	w.pass(time.Minute)
	w.MustExec("ALTER SCHEDULE 't' RESUME")
	w.expectRuns("00:00:00", "00:01:00", "00:03:00")
}

func TestWatchFollowsItsTable(t *testing.T) {
	w := watching(t, "SELECT 1")
	w.MustExec("ALTER TABLE a RENAME TO c; INSERT INTO c VALUES (1)")
	w.expectRuns("00:00:00")
	w.MustExec("DROP TABLE b; CREATE TABLE b (n int)")
	w.pass(time.Minute)
	w.MustExec("INSERT INTO b VALUES (1)")
	w.expectRuns("00:00:00", "00:01:00")
}
