package tasks

import (
	"testing"
	"time"
)

func TestArchiveExample(t *testing.T) {
	w := start(t)
	w.MustExec(`CREATE TABLE orders (id int, created_at timestamptz); CREATE TABLE orders_archive (id int, created_at timestamptz);
		INSERT INTO orders VALUES (1, '2025-11-01'), (2, '2025-12-31')`)
	w.MustExec(`SCHEDULE 'archive_old_orders'
    EVERY 60 SECONDS
    AS 'INSERT INTO orders_archive SELECT * FROM orders WHERE created_at < now() - interval 30 day';`)
	w.pass(59 * time.Second)
	w.ExpectRows("SELECT id FROM orders_archive")
	w.pass(time.Second)
	w.AwaitRows("SELECT id FROM orders_archive", "1")
}

func TestFirstRun(t *testing.T) {
	w := start(t)
	for when, want := range map[string]string{
		"EVERY 1 SECOND":     "01-01 00:00:01",
		"every 2 minute":     "01-01 00:02:00",
		"EVERY 1 HOURS":      "01-01 01:00:00",
		"EVERY 3 DAYS":       "01-04 00:00:00",
		"ONCE AFTER 90":      "01-01 00:01:30",
		"ONCE AFTER 2 HOURS": "01-01 02:00:00",
		"CRON '0 9 * * 0'":   "01-04 09:00:00",
		"CRON '0 9 * * 7'":   "01-04 09:00:00",
		"CRON '@daily'":      "01-02 00:00:00",

		"CRON '@daily' TIME ZONE 'Asia/Tokyo'": "01-01 15:00:00",
	} {
		w.MustExec("BEGIN; SET LOCAL TIME ZONE 'Europe/Paris'; SCHEDULE 't' " + when + " AS 'SELECT 1'; COMMIT")
		w.ExpectRows("SELECT next_run FROM eddy.tasks", "2026-"+want+"+00")
		w.MustExec("UNSCHEDULE 't'")
	}
}

func TestOnceStaysListed(t *testing.T) {
	w := start(t)
	w.MustExec("SCHEDULE 't' ONCE AFTER 5 AS 'SELECT 1'")
	w.pass(5 * time.Second)
	w.expectRuns("00:00:05")
	w.restartAfter(time.Hour)
	w.pass(time.Hour)
	w.ExpectRows("SELECT run_count, next_run FROM eddy.tasks", "1|NULL")
}

func TestDaylightSaving(t *testing.T) {
	for _, c := range []struct {
		month      time.Month
		day        int
		spec, want string // in UTC
	}{
		{time.March, 8, "30 2", "07:00:00"},
		{time.March, 8, "30 1", "06:30:00"},
		{time.November, 1, "30 2", "07:30:00"},
		{time.November, 1, "30 1", "05:30:00"},
	} {
		w := startAt(t, time.Date(2026, c.month, c.day, 4, 0, 0, 0, time.UTC))
		w.MustExec("SCHEDULE 't' CRON '" + c.spec + " * * *' TIME ZONE 'America/New_York' AS 'SELECT 1'")
		for range 12 {
			w.pass(30 * time.Minute)
			w.AwaitRows("SELECT next_run > now() FROM eddy.tasks", "t")
		}
		w.expectRuns(c.want)
	}
}

func TestRunsDoNotOverlap(t *testing.T) {
	w := start(t)
	w.MustExec("CREATE TABLE naps (); INSERT INTO naps DEFAULT VALUES")
	w.MustExec("SCHEDULE 't' EVERY 1 SECOND AS '" + nap + " FROM naps; DELETE FROM naps'")
	w.pass(time.Second)
	w.awaitNap()
	for range 10 {
		w.pass(time.Second)
	}
	if len(w.clock.naps) > 0 {
		t.Fatal("a second run began during the first")
	}
	w.pass(500 * time.Millisecond)
	w.expectRuns("00:00:01", "00:00:11.5")
	w.pass(500 * time.Millisecond)
	w.expectRuns("00:00:01", "00:00:11.5", "00:00:12")
}

func TestDowntimeBecomesOneRun(t *testing.T) {
	for _, when := range []string{"EVERY 1 MINUTE", "CRON '* * * * *'"} {
		w := start(t)
		w.MustExec("SCHEDULE 't' " + when + " AS 'SELECT 1'")
		w.restartAfter(210 * time.Second)
		w.expectRuns("00:03:30")
		w.pass(30 * time.Second)
		w.expectRuns("00:03:30", "00:04:00")
	}
}

func TestManyTasksRunInTheirTurn(t *testing.T) {
	w := start(t)
	for i := range 200 {
		w.MustExec("SCHEDULE $1 ONCE AFTER $2 AS 'SELECT 1'", string(rune('一'+i)), 1+i%2)
	}
	w.pass(time.Second)
	w.AwaitRows("SELECT run_count, count(*) FROM eddy.tasks GROUP BY 1 ORDER BY 1", "0|100", "1|100")
	w.pass(time.Second)
	w.AwaitRows("SELECT run_count, count(*) FROM eddy.tasks GROUP BY 1", "1|200")
}
