package isolation

import (
	"testing"

	"github.com/eddydb/eddy/tests/harness"
)

// A ctid stands for the version of a row that was read, so it must not lead to a newer one that was never tested.
func TestRowIDDoesNotFollowAnUpdate(t *testing.T) {
	for _, statement := range []string{
		"DELETE FROM t WHERE ctid IN (SELECT ctid FROM t WHERE n = 10 LIMIT 5)",
		"DELETE FROM t WHERE ctid = (SELECT ctid FROM t WHERE n = 10)",
		"DELETE FROM t WHERE ctid = ANY (ARRAY(SELECT ctid FROM t WHERE n = 10))",
		"WITH old AS (SELECT ctid AS place FROM t WHERE n = 10) DELETE FROM t USING old WHERE t.ctid = place",
	} {
		withPair(t, func(_ *testing.T, a, b *harness.Conn) {
			a.MustExec("BEGIN; UPDATE t SET n = 11 WHERE id = 1")
			purge := b.StartBlocked(statement)
			a.MustExec("COMMIT")
			purge.ExpectTag("DELETE 0")
			b.ExpectRows(allRows, "1|11", "2|20")
		})
	}
}
