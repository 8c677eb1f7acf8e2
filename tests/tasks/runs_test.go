package tasks

import (
	"fmt"
	"testing"
	"time"
)

func TestBodyIsOneTransaction(t *testing.T) {
	w := start(t)
	w.MustExec("SCHEDULE 't' EVERY 1 SECOND AS 'INSERT INTO log VALUES (current_user); SELECT * FROM later'")
	w.pass(time.Second)
	w.AwaitRows("SELECT run_count, last_error FROM eddy.tasks", `1|relation "later" does not exist`)
	w.ExpectRows("SELECT v FROM log")
	w.MustExec("CREATE TABLE later ()")
	w.pass(time.Second)
	w.AwaitRows("SELECT run_count, last_error, last_run FROM eddy.tasks", "2|NULL|2026-01-01 00:00:02+00")
	w.ExpectRows("SELECT v FROM log", "postgres")
	w.ExpectRows("SELECT run, error FROM eddy.task_runs ORDER BY run", `1|relation "later" does not exist`, "2|NULL")
}

func TestBodyKeepsItsTimeZone(t *testing.T) {
	for zone, want := range map[string]string{
		"'Asia/Tokyo'": "2026-01-01 09:00:00+09", "-7": "2025-12-31 17:00:00-07",
		"INTERVAL '5:30' HOUR TO MINUTE": "2026-01-01 05:30:00+05:30",
	} {
		w := start(t)
		w.MustExec("SET TIME ZONE " + zone + "; SCHEDULE 't' ONCE AFTER 0 AS 'INSERT INTO log VALUES (now()::text)'")
		w.AwaitRows("SELECT run_count, last_error FROM eddy.tasks", "1|NULL")
		w.ExpectRows("SELECT v FROM log", want)
	}
}

func TestLast100RunsAreKept(t *testing.T) {
	w := start(t)
	w.MustExec("SCHEDULE 't' EVERY 1 SECOND AS 'SELECT 1'")
	for run := 1; run <= 103; run++ {
		w.clock.Advance(time.Second)
		w.AwaitRows("SELECT run_count FROM eddy.tasks", fmt.Sprint(run))
	}
	w.ExpectRows("SELECT count(*), min(run), max(run) FROM eddy.task_runs", "100|4|103")
	w.MustExec("UNSCHEDULE 't'")
	w.ExpectRows("SELECT run FROM eddy.task_runs")
}

func TestInterruptedRunLeavesNothing(t *testing.T) {
	for _, interruption := range []string{
		"UNSCHEDULE 't'", "ALTER SCHEDULE 't' PAUSE", "SCHEDULE OR REPLACE 't' EVERY 1 DAY AS 'SELECT 1'",
	} {
		w := start(t)
		w.MustExec("INSERT INTO log VALUES ('before'); SCHEDULE 't' ONCE AFTER 0 AS $$UPDATE log SET v = 'run'; " + nap + "$$")
		w.awaitNap()
		w.MustExec(interruption)
		w.ExpectRows("UPDATE log SET v = v RETURNING v", "before")
		w.expectRuns()
	}
}

func TestRunCutOffByShutdownHappensOnce(t *testing.T) {
	w := start(t)
	w.MustExec("SCHEDULE 't' ONCE AFTER 0 AS $$INSERT INTO log VALUES ('run'); " + nap + "$$")
	w.awaitNap()
	w.restartAfter(time.Minute)
	w.awaitNap()
	w.pass(napLength)
	w.expectRuns("00:01:00")
	w.ExpectRows("SELECT v, finished_at - started_at FROM log, eddy.task_runs", "run|00:00:10.5")
}

func TestTaskChangesItself(t *testing.T) {
	for change, want := range map[string][]string{
		"UNSCHEDULE 't'":           nil,
		"ALTER SCHEDULE 't' PAUSE": {"1|t|NULL"},

		"SCHEDULE OR REPLACE 't' EVERY 1 MINUTE AS 'DELETE FROM log'":       {"1|f|2026-01-01 00:02:00+00"},
		"SCHEDULE OR REPLACE 't' ONCE AFTER 5 AS 'DELETE FROM log'":         {"1|f|2026-01-01 00:01:05+00"},
		"UNSCHEDULE 't'; SCHEDULE 't' EVERY 5 MINUTES AS 'DELETE FROM log'": {"1|f|2026-01-01 00:06:00+00"},
	} {
		w := start(t)
		w.MustExec("BEGIN; SCHEDULE 't' EVERY 1 MINUTE AS $$INSERT INTO log VALUES ('run'); " + change + "$$; ALTER SCHEDULE 't' RUN NOW")
		w.clock.Advance(time.Minute)
		w.MustExec("COMMIT")
		w.AwaitRows("SELECT v FROM log", "run")
		w.pass(time.Second)
		w.ExpectRows("SELECT run_count, paused, next_run FROM eddy.tasks", want...)
		if want != nil {
			w.MustExec("ALTER SCHEDULE 't' RUN NOW")
			w.expectRuns("00:01:00", "00:01:01")
		}
	}
}

func TestLongErrorIsCut(t *testing.T) {
	w := start(t)
	w.MustExec("SCHEDULE 't' ONCE AFTER 0 AS $$SELECT repeat('é', 100000)::int$$")
	w.AwaitRows("SELECT length(last_error), right(error, 1) FROM eddy.tasks, eddy.task_runs", "2000|é")
}
