package tasks

import "testing"

func TestStatementThatCannotBeInATransactionRunsAlone(t *testing.T) {
	w := start(t)
	for _, c := range []struct{ body, query, want string }{
		{"VACUUM (ANALYZE) log", "SELECT 1", "1"},
		{"CREATE INDEX CONCURRENTLY i ON log (v);", "SELECT to_regclass('i')", "i"},
		{"REINDEX INDEX CONCURRENTLY i", "SELECT to_regclass('i')", "i"},
		{"REINDEX SCHEMA public", "SELECT to_regclass('i')", "i"},
		{"DROP INDEX CONCURRENTLY i", "SELECT to_regclass('i')", "NULL"},
		{"CREATE DATABASE made", "SELECT count(*) FROM pg_database WHERE datname = 'made'", "1"},
		{"DROP DATABASE made", "SELECT count(*) FROM pg_database WHERE datname = 'made'", "0"},
		{"DISCARD ALL", "SELECT 1", "1"},
	} {
		w.ExpectError("25001", "SCHEDULE 't' ONCE AFTER 0 AS $1", "SELECT 1; "+c.body)
		w.MustExec("SCHEDULE 't' ONCE AFTER 0 AS $1", c.body)
		w.AwaitRows("SELECT run_count, last_error FROM eddy.tasks", "1|NULL")
		w.ExpectRows(c.query, c.want)
		w.MustExec("UNSCHEDULE 't'")
	}
}

func TestFailedStandaloneRunReleasesItsLocks(t *testing.T) {
	w := start(t)
	w.MustExec("INSERT INTO log VALUES ('a'), ('a')")
	w.MustExec("SCHEDULE 't' ONCE AFTER 0 AS 'CREATE UNIQUE INDEX CONCURRENTLY i ON log (v)'")
	w.AwaitRows("SELECT run_count, last_error FROM eddy.tasks", `1|could not create unique index "i"`)
	w.MustExec("BEGIN; LOCK log NOWAIT; COMMIT")
}

func TestBodyThatNeedsAClientIsRefused(t *testing.T) {
	w := start(t)
	for _, body := range []string{"COPY log TO STDOUT", "SELECT 1; LISTEN a"} {
		w.ExpectError("0A000", "SCHEDULE 't' ONCE AFTER 0 AS $1", body)
	}
}
