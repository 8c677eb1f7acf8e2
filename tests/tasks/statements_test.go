package tasks

import (
	"testing"
	"time"
)

func TestStatementsAreTransactional(t *testing.T) {
	w := start(t)
	other := w.eddy.Connect(t)
	other.MustExec("BEGIN; SCHEDULE 'undone' ONCE AFTER 0 AS $$INSERT INTO log VALUES ('undone')$$")
	other.ExpectRows("SELECT name FROM eddy.tasks", "undone")
	w.pass(time.Second)
	other.MustExec("ROLLBACK")
	w.ExpectRows("SELECT name FROM eddy.tasks")

	w.MustExec("SCHEDULE 't' EVERY 1 SECOND AS $$INSERT INTO log VALUES ('kept')$$")
	for _, undone := range []string{
		"UNSCHEDULE 't'", "ALTER SCHEDULE 't' PAUSE", "ALTER SCHEDULE 't' RUN NOW", "SCHEDULE OR REPLACE 't' ONCE AFTER 0 AS 'SELECT 1'",
	} {
		w.MustExec("BEGIN; " + undone + "; ROLLBACK; BEGIN; SAVEPOINT s; " + undone + "; ROLLBACK TO s; COMMIT")
	}
	w.pass(0)
	w.pass(time.Second)
	w.expectRuns("00:00:02")
	w.ExpectRows("SELECT v FROM log", "kept")
}

func TestRefusals(t *testing.T) {
	w := start(t)
	bystander := w.eddy.Connect(t)
	bystander.MustExec("BEGIN; INSERT INTO log VALUES ('kept')")
	w.MustExec("SCHEDULE 't' EVERY 1 DAY AS 'SELECT 1'")
	for sql, code := range map[string]string{
		"SCHEDULE 't' EVERY 1 DAY AS 'SELECT 1'":                       "42710",
		"SCHEDULE '' EVERY 1 DAY AS 'SELECT 1'":                        "22023",
		"SCHEDULE 'u' EVERY 1 DAY AS 'SELECT 1; SELEC 2'":              "42601",
		"SCHEDULE 'u' EVERY 1 DAY AS ''":                               "42601",
		"SCHEDULE 'u' EVERY 1 DAY AS 'SELECT $1'":                      "42P02",
		"SCHEDULE 'u' EVERY 1 DAY AS 'SELECT 1; COMMIT'":               "2D000",
		"SCHEDULE 'u' EVERY 0 SECONDS AS 'SELECT 1'":                   "22023",
		"SCHEDULE 'u' EVERY 9999999999999 DAYS AS 'SELECT 1'":          "22023",
		"SCHEDULE 'u' CRON '0 0 30 2 *' AS 'SELECT 1'":                 "22023",
		"SCHEDULE 'u' CRON 'TZ=UTC' AS 'SELECT 1'":                     "22023",
		"SCHEDULE 'u' CRON '61 * * * *' AS 'SELECT 1'":                 "22023",
		"SCHEDULE 'u' CRON '' AS 'SELECT 1'":                           "22023",
		"SCHEDULE 'u' CRON '@daily' TIME ZONE 'Nowhere' AS 'SELECT 1'": "22023",
		"SCHEDULE 'u' ON CHANGE OF missing AS 'SELECT 1'":              "42P01",
		"ALTER SCHEDULE 'u' PAUSE":                                     "42704",
		"UNSCHEDULE 'u'":                                               "42704",
		"SET TRANSACTION READ ONLY; UNSCHEDULE 't'":                    "25006",
	} {
		w.ExpectError(code, sql)
	}
	w.MustExec("UNSCHEDULE IF EXISTS 'u'")
	bystander.MustExec("COMMIT")
	w.ExpectRows("SELECT name, v FROM eddy.tasks, log", "t|kept")
}

func TestParametersAndTags(t *testing.T) {
	w := start(t)
	for _, c := range []struct {
		tag, sql string
		args     []any
	}{
		{"SCHEDULE", "SCHEDULE $1 EVERY $2 MINUTES AS $3", []any{"it's", 2, "SELECT 'a'"}},
		{"SCHEDULE", "SCHEDULE OR REPLACE $3 ONCE AFTER $2 AS $1", []any{"SELECT 2", 30, "once"}},
		{"SCHEDULE", "SCHEDULE $1 CRON $2 TIME ZONE $3 AS $4", []any{"cron", "0 12 * * *", "Asia/Tokyo", "SELECT 3"}},
		{"SCHEDULE", "SCHEDULE $1 ON CHANGE OF log AS $2", []any{"change", "SELECT 4"}},
		{"SCHEDULE", "SCHEDULE $1 ONCE AFTER $2 DAYS AS $3", []any{"gone", 1, "SELECT 5"}},
		{"ALTER SCHEDULE", "ALTER SCHEDULE $1 PAUSE", []any{"once"}},
		{"UNSCHEDULE", "UNSCHEDULE IF EXISTS $1", []any{"gone"}},
	} {
		if tag := w.MustExec(c.sql, c.args...); tag != c.tag {
			t.Errorf("%s: got tag %q", c.sql, tag)
		}
	}
	w.ExpectError("22004", "SCHEDULE 'u' EVERY $1 DAYS AS 'SELECT 1'", nil)
	w.ExpectError("22023", "SCHEDULE 'u' ONCE AFTER $1 AS 'SELECT 1'", -1)
	w.restartAfter(0)
	for _, listing := range []string{
		"SHOW SCHEDULES",
		"SELECT name, schedule, sql, owner, paused, next_run, last_run, run_count, last_error FROM eddy.tasks ORDER BY name",
	} {
		w.ExpectRows(listing,
			"change|ON CHANGE OF log|SELECT 4|postgres|f|NULL|NULL|0|NULL",
			"cron|CRON '0 12 * * *' TIME ZONE 'Asia/Tokyo'|SELECT 3|postgres|f|2026-01-01 03:00:00+00|NULL|0|NULL",
			"it's|EVERY 2 MINUTES|SELECT 'a'|postgres|f|2026-01-01 00:02:00+00|NULL|0|NULL",
			"once|ONCE AFTER 30 SECONDS|SELECT 2|postgres|t|NULL|NULL|0|NULL")
	}
}

func TestPauseResumeAndRunNow(t *testing.T) {
	w := start(t)
	w.MustExec("SCHEDULE 't' EVERY 1 MINUTE AS 'SELECT 1'; ALTER SCHEDULE 't' PAUSE")
	w.pass(90 * time.Second)
	w.MustExec("ALTER SCHEDULE 't' RUN NOW")
	w.expectRuns("00:01:30")
	w.pass(time.Minute)
	w.MustExec("ALTER SCHEDULE 't' RESUME")
	w.pass(0)
	w.pass(30 * time.Second)
	w.expectRuns("00:01:30", "00:03:00")
}

func TestReplaceKeepsHistoryAndPlace(t *testing.T) {
	w := start(t)
	w.MustExec("SCHEDULE 't' EVERY 1 MINUTE AS $$INSERT INTO log VALUES ('old')$$")
	w.pass(90 * time.Second)
	w.expectRuns("00:01:30")
	w.MustExec("SCHEDULE OR REPLACE 't' EVERY 1 MINUTE AS $$INSERT INTO log VALUES ('new')$$")
	w.pass(30 * time.Second)
	w.expectRuns("00:01:30", "00:02:00")
	w.ExpectRows("SELECT v FROM log ORDER BY v", "new", "old")
}
