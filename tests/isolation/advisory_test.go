package isolation

import (
	"testing"

	"github.com/eddydb/eddy/tests/harness"
)

func TestAdvisoryLocks(t *testing.T) {
	withPair(t, func(t *testing.T, a, b *harness.Conn) {
		a.MustExec("BEGIN; SELECT pg_advisory_lock(1), pg_advisory_xact_lock(2), pg_advisory_lock_shared(3); ROLLBACK")
		b.ExpectRows(`SELECT pg_try_advisory_lock(1), pg_try_advisory_xact_lock(2), pg_try_advisory_xact_lock(3),
			pg_try_advisory_xact_lock_shared(3), pg_try_advisory_xact_lock(0, 1)`, "f|t|f|t|t")

		b.MustExec("BEGIN; DELETE FROM t")
		first := b.StartBlocked("SELECT pg_advisory_lock(1)")
		second := a.Start("DELETE FROM t")
		if _, err := second.Wait(); err == nil { // either may be the victim
			first.ExpectError(deadlockDetected)
			b.MustExec("ROLLBACK")
			first = b.Start("SELECT pg_advisory_lock(1)")
		} else if harness.SQLState(err) != deadlockDetected {
			t.Fatal(err)
		}
		a.Disconnect()
		first.ExpectTag("SELECT 1")
	})
}

func TestLockTable(t *testing.T) {
	runRaces(t, map[string]race{
		"readers wait": {first: "LOCK t; DELETE FROM t", second: "SELECT * FROM t", then: "COMMIT", tag: "SELECT 0"},
		"writers wait": {first: "LOCK t IN SHARE MODE", second: "DELETE FROM t", then: "COMMIT", tag: "DELETE 2"},
	})
	withPair(t, func(_ *testing.T, a, b *harness.Conn) {
		a.MustExec("BEGIN; SELECT * FROM t")
		b.MustExec("BEGIN; LOCK t IN EXCLUSIVE MODE NOWAIT")
		b.ExpectError("55P03", "LOCK t NOWAIT")
	})
}

func TestAdvisoryLocksOfATransaction(t *testing.T) {
	withPair(t, func(_ *testing.T, a, b *harness.Conn) {
		const free = "SELECT string_agg(k::text, ' ') FROM generate_series(1, 4) k WHERE pg_try_advisory_xact_lock(k)"
		a.MustExec(`BEGIN; SELECT pg_advisory_xact_lock(1), pg_advisory_lock(1), pg_advisory_lock(2);
			SAVEPOINT s; SELECT pg_advisory_xact_lock(k) FROM generate_series(1, 3) k`)
		b.ExpectRows(free, "4")
		a.ExpectError("22012", "SELECT 1/0")
		b.ExpectRows(free, "3 4")
		a.MustExec("ROLLBACK TO s; SELECT pg_advisory_unlock_all()")
		b.ExpectRows(free, "2 3 4")
		a.ExpectRows("SELECT pg_advisory_unlock(1)", "f")
		a.MustExec("COMMIT")
		b.ExpectRows(free, "1 2 3 4")
	})
}
