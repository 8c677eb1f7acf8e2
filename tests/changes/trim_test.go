package changes

import (
	"fmt"
	"strings"
	"testing"

	"github.com/eddydb/eddy/subscriptions/changelog"
)

func TestLogIsTrimmedOnceConsumed(t *testing.T) {
	_, conn := start(t, "ENABLE CDC WITH (capacity = 2); SUBSCRIBE (name = 'feed') TO t")
	conn.MustExec("INSERT INTO other VALUES (0); INSERT INTO t SELECT generate_series(1, 9)")
	conn.AwaitRows(extent, "2|10")
	// The trim that follows the first is the last that the writes cause.
	for seq := range 3 {
		conn.MustExec("SELECT * FROM eddy.consume('feed', 1)")
		conn.AwaitRows(extent, fmt.Sprintf("%d|10", seq+3))
	}
}

func TestFormerTablesAreForgottenButNoGapIs(t *testing.T) {
	_, conn := start(t, "CREATE TABLE gone (n int); CREATE TABLE unread (n int)")
	quiet, behind := conn.Value("SUBSCRIBE TO t"), conn.Value("SUBSCRIBE TO gone")
	var churn strings.Builder
	for n := range changelog.MaxFormerTables + 10 {
		fmt.Fprintf(&churn, "CREATE TABLE staging%[1]d AS SELECT 1 AS n; DROP TABLE staging%[1]d;", n)
	}
	conn.MustExec(`ENABLE CDC WITH (max_bytes = 1); INSERT INTO gone VALUES (1); INSERT INTO unread VALUES (1);
		DROP TABLE gone, unread; CREATE TABLE unread (n int);` + churn.String())
	conn.AwaitRows(extent, "NULL|NULL")
	conn.ExpectRows("FETCH SUBSCRIPTION " + quiet)
	conn.ExpectError("55000", "FETCH SUBSCRIPTION "+behind)
	conn.ExpectError("55000", "SUBSCRIBE TO unread AFTER 1")
	conn.ExpectError("55000", "SELECT * FROM eddy.changes_since(5)")
	conn.ExpectError("55000", "SUBSCRIBE TO other AFTER 23") // which of the first 24 events were whose is forgotten
	conn.MustExec("SUBSCRIBE TO other AFTER 24")
}
