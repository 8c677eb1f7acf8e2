package isolation

import (
	"testing"

	"github.com/eddydb/eddy/tests/harness"
)

// race has one connection run first in a transaction, which a second statement must wait for.
type race struct {
	first, second string
	then          string   // how the first transaction ends
	tag, code     string   // the second statement's command tag, or its error
	rows          []string // table t afterwards, if given
}

func runRaces(t *testing.T, races map[string]race) {
	for name, r := range races {
		t.Run(name, func(t *testing.T) {
			withPair(t, func(_ *testing.T, a, b *harness.Conn) {
				a.MustExec("BEGIN; " + r.first)
				second := b.StartBlocked(r.second)
				a.MustExec(r.then)
				if r.code != "" {
					second.ExpectError(r.code)
				} else {
					second.ExpectTag(r.tag)
				}
				if r.rows != nil {
					a.ExpectRows(allRows, r.rows...)
				}
			})
		})
	}
}

func TestReadCommittedChecksAnUpdatedRowAgain(t *testing.T) {
	runRaces(t, map[string]race{
		"no longer matches": {first: "UPDATE t SET n = 11 WHERE id = 1", second: "DELETE FROM t WHERE n = 10", then: "COMMIT",
			tag: "DELETE 0", rows: []string{"1|11", "2|20"}},
		"still matches": {first: "UPDATE t SET n = 11 WHERE id = 1", second: "UPDATE t SET n = n * 2 WHERE n < 15", then: "COMMIT",
			tag: "UPDATE 1", rows: []string{"1|22", "2|20"}},
		"deleted": {first: "DELETE FROM t WHERE id = 1", second: "UPDATE t SET n = n + 1", then: "COMMIT",
			tag: "UPDATE 1", rows: []string{"2|21"}},
		"key changed and still matches": {first: "UPDATE t SET id = 5 WHERE id = 1", second: "UPDATE t SET n = n + 1 WHERE name = 'a'",
			then: "COMMIT",
			tag:  "UPDATE 1", rows: []string{"2|20", "5|11"}},
		"key changed under a scan": {first: "UPDATE t SET id = 5 WHERE id = 1", second: "UPDATE t SET n = n + 1", then: "COMMIT",
			tag: "UPDATE 2", rows: []string{"2|21", "5|11"}},
		"key changed and no longer matches": {first: "UPDATE t SET id = 5 WHERE id = 1", second: "DELETE FROM t WHERE id = 1",
			then: "COMMIT",
			tag:  "DELETE 0", rows: []string{"2|20", "5|10"}},
		"indexed column changed": {first: "UPDATE t SET name = 'z' WHERE id = 1", second: "DELETE FROM t WHERE name = 'a'", then: "COMMIT",
			tag: "DELETE 0", rows: []string{"1|10", "2|20"}},
		"joined": {first: "UPDATE t SET n = 11 WHERE id = 1", second: "UPDATE t SET n = n + d FROM (VALUES (1, 5)) v(k, d) WHERE id = k",
			then: "COMMIT",
			tag:  "UPDATE 1", rows: []string{"1|16", "2|20"}},
	})
}

func TestRacingUniqueKeys(t *testing.T) {
	runRaces(t, map[string]race{
		"primary key committed": {
			first: "INSERT INTO t VALUES (3, 1)", second: "INSERT INTO t VALUES (3, 2)", then: "COMMIT", code: "23505",
			rows: []string{"1|10", "2|20", "3|1"},
		},
		"primary key rolled back": {
			first: "INSERT INTO t VALUES (3, 1)", second: "INSERT INTO t VALUES (3, 2)", then: "ROLLBACK", tag: "INSERT 0 1",
			rows: []string{"1|10", "2|20", "3|2"},
		},
		"unique committed": {
			first: "INSERT INTO t VALUES (3, 1, 'c')", second: "UPDATE t SET name = 'c' WHERE id = 1", then: "COMMIT", code: "23505",
		},
		"unique rolled back": {
			first: "INSERT INTO t VALUES (3, 1, 'c')", second: "INSERT INTO t VALUES (4, 2, 'c')", then: "ROLLBACK", tag: "INSERT 0 1",
		},
		"freed by a delete": {
			first: "DELETE FROM t WHERE id = 1", second: "INSERT INTO t VALUES (3, 0, 'a')", then: "COMMIT", tag: "INSERT 0 1",
		},
		"freed by an update": {
			first: "UPDATE t SET name = 'z' WHERE id = 1", second: "INSERT INTO t VALUES (3, 0, 'a')", then: "COMMIT", tag: "INSERT 0 1",
		},
		"not freed after all": {
			first: "DELETE FROM t WHERE id = 1", second: "INSERT INTO t VALUES (1, 0)", then: "ROLLBACK", code: "23505",
		},
	})
}

func TestUniquenessSeesPastTheSnapshot(t *testing.T) {
	atEachLevel(t, func(t *testing.T, level string, a, b *harness.Conn) {
		a.MustExec("INSERT INTO t VALUES (3, 0, 'c'); COMMIT")
		_, err := b.Try("INSERT INTO t VALUES (4, 0, 'c')")
		if code := harness.SQLState(err); code != "23505" && (level != serializable || code != serializationFailure) {
			t.Errorf("got error %v, want a unique violation", err)
		}
	})
}

func TestNullsDoNotWaitForEachOther(t *testing.T) {
	withPair(t, func(_ *testing.T, a, b *harness.Conn) {
		a.MustExec("BEGIN; INSERT INTO t VALUES (3, 0, NULL)")
		b.ExpectRows("INSERT INTO t VALUES (4, 0, NULL) RETURNING id", "4")
	})
}

func TestDeadlock(t *testing.T) {
	withPair(t, func(t *testing.T, a, b *harness.Conn) {
		a.MustExec("BEGIN; UPDATE t SET n = n + 1 WHERE id = 1")
		b.MustExec("BEGIN; UPDATE t SET n = n + 1 WHERE id = 2")
		first := a.StartBlocked("UPDATE t SET n = n + 1 WHERE id = 2")
		// The victim's locks go with its error, before it rolls back.
		_, errB := b.Try("UPDATE t SET n = n + 1 WHERE id = 1")
		_, errA := first.Wait()
		if errA != nil {
			errA, errB = errB, errA
		}
		if errA != nil || harness.SQLState(errB) != deadlockDetected {
			t.Fatalf("got errors %v and %v, want one deadlock", errA, errB)
		}
		a.MustExec("COMMIT")
		b.MustExec("COMMIT")
		a.ExpectRows(allRows, "1|11", "2|21")
	})
}

func TestSavepointRollbackReleasesLaterLocks(t *testing.T) {
	withPair(t, func(_ *testing.T, a, b *harness.Conn) {
		a.MustExec("BEGIN; UPDATE t SET n = 11 WHERE id = 1; SAVEPOINT s; UPDATE t SET n = 0")
		later := b.StartBlocked("UPDATE t SET n = n + 1 WHERE id = 2")
		a.MustExec("ROLLBACK TO s")
		later.ExpectTag("UPDATE 1")
		earlier := b.StartBlocked("UPDATE t SET n = n + 1 WHERE id = 1")
		a.MustExec("COMMIT")
		earlier.ExpectTag("UPDATE 1")
		a.ExpectRows(allRows, "1|12", "2|21")
	})
}

func TestLockTimeout(t *testing.T) {
	withPair(t, func(_ *testing.T, a, b *harness.Conn) {
		a.MustExec("BEGIN; DELETE FROM t")
		b.MustExec("SET lock_timeout = '20ms'")
		b.ExpectError("55P03", "DELETE FROM t")
	})
}
