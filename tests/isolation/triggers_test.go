package isolation

import (
	"testing"

	"github.com/eddydb/eddy/tests/harness"
)

// countFirings gives t a trigger whose effect no rollback undoes.
const countFirings = `CREATE SEQUENCE firings;
	CREATE FUNCTION fire() RETURNS trigger LANGUAGE plpgsql AS $$
		BEGIN PERFORM nextval('firings'); NEW.n := NEW.n + OLD.n; RETURN coalesce(NEW, OLD); END $$;
	CREATE TRIGGER fire BEFORE UPDATE ON t FOR EACH ROW EXECUTE FUNCTION fire()`

func TestATriggerFiresOnceOnTheLatestRow(t *testing.T) {
	for name, other := range map[string]string{"value": "UPDATE t SET n = 0 WHERE id = 2",
		"key": "UPDATE t SET n = 0, id = 3 WHERE id = 2"} {
		t.Run(name, func(t *testing.T) {
			withPair(t, func(_ *testing.T, a, b *harness.Conn) {
				a.MustExec(countFirings)
				a.MustExec("BEGIN; " + other)
				update := b.StartBlocked("UPDATE t SET n = n + 1")
				a.MustExec("COMMIT")
				update.ExpectTag("UPDATE 2")
				a.ExpectRows("SELECT n FROM t ORDER BY id", "21", "41")
				a.ExpectRows("SELECT last_value FROM firings", "3")
			})
		})
	}
}

func TestOnlyAVolatileFunctionSeesLaterCommits(t *testing.T) {
	withPair(t, func(_ *testing.T, a, b *harness.Conn) {
		a.MustExec(`CREATE TABLE seen (stable bigint, volatile bigint);
			CREATE FUNCTION then_() RETURNS bigint LANGUAGE plpgsql STABLE AS $$ BEGIN RETURN count(*) FROM t; END $$;
			CREATE FUNCTION now_() RETURNS bigint LANGUAGE plpgsql AS $$ BEGIN RETURN count(*) FROM t; END $$`)
		a.MustExec("BEGIN; SELECT pg_advisory_xact_lock(1); DELETE FROM t")
		count := b.StartBlocked("INSERT INTO seen SELECT then_(), now_() FROM pg_advisory_xact_lock(1)")
		a.MustExec("COMMIT")
		count.ExpectTag("INSERT 0 1")
		a.ExpectRows("TABLE seen", "2|0")
	})
}
