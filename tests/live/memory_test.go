package live_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/eddydb/eddy/server"
	"github.com/eddydb/eddy/tests/harness"
)

// subscriptionMiB is what subscriptions get of the least memory.
const subscriptionMiB = server.MinMemory / 2 >> 20

// sized has a result of n + mib MiB.
func sized(mib int) string {
	return fmt.Sprintf("SELECT repeat('x', 1000) FROM item, generate_series(1, (n + %d) * 1000)", mib)
}

func TestSubscribeIsRefusedPastTheTotal(t *testing.T) {
	f := start(t, itemTable, harness.WithMemory(server.MinMemory))
	f.MustExec("SUBSCRIBE " + sized(subscriptionMiB-3))
	f.MustExec("SUBSCRIBE " + sized(subscriptionMiB-3)) // which shares the first one's
	f.ExpectError("53200", "SUBSCRIBE "+sized(4))
	f.ExpectRows("SELECT id FROM eddy.subscriptions", "1", "2")
	f.MustExec("UNSUBSCRIBE 1; UNSUBSCRIBE 2")
	f.MustExec("SUBSCRIBE " + sized(4))
}

func TestOnlyTheSubscriptionThatOutgrowsMemoryFails(t *testing.T) {
	f := start(t, itemTable, harness.WithMemory(server.MinMemory))
	f.MustExec("SUBSCRIBE (snapshot = off) " + sized(0) + "; SUBSCRIBE (snapshot = off) SELECT n FROM item")
	f.MustExec("UPDATE item SET n = $1", subscriptionMiB+1)
	f.ExpectError("53200", "FETCH SUBSCRIPTION 1")
	f.expect("2", fmt.Sprintf("2 diff -[0] +[%d]", subscriptionMiB+1))
	f.MustExec("UPDATE item SET n = 0")
	f.expect("1")
}

func TestQueryWhoseStateDoesNotFitIsReevaluated(t *testing.T) {
	f := start(t, "CREATE TABLE wide AS SELECT n, repeat('x', 1000) || n AS text FROM generate_series(1, 9000) n",
		harness.WithMemory(server.MinMemory))
	f.MustExec("SUBSCRIBE SELECT right(max(text), 4) FROM wide")
	f.MustExec("DELETE FROM wide WHERE n = 999")
	f.expect("1", `1 snapshot +["x999"]`, `1 diff -["x999"] +["x998"]`)
	f.ExpectRows("SELECT mode, bytes < 1000 FROM eddy.subscriptions", "re-evaluated|t")
}

// refusesOneOf reports whether some SUBSCRIBE fails for want of memory.
func (f *fixture) refusesOneOf(times int, statement func(i int) string) bool {
	f.t.Helper()
	for i := range times {
		if _, err := f.Try(statement(i)); harness.SQLState(err) == "53200" {
			return true
		} else if err != nil {
			f.t.Fatal(err)
		}
	}
	return false
}

func TestPlansCountTowardsTheTotal(t *testing.T) {
	f, list := start(t, itemTable, harness.WithMemory(server.MinMemory)), strings.Repeat("7, ", 2000)
	const each = 2 * subscriptionMiB // as a plan with such a list takes over 1 MiB
	if f.refusesOneOf(each, func(i int) string { return fmt.Sprintf("SUBSCRIBE SELECT n FROM item WHERE n IN (%s%d)", list, i) }) {
		t.Error("a shared plan is counted many times")
	}
	if !f.refusesOneOf(each, func(i int) string { return fmt.Sprintf("SUBSCRIBE SELECT n n%d FROM item WHERE n IN (%s0)", i, list) }) {
		t.Error("plans are not counted")
	}
}

func TestUnreadSnapshotsCountTowardsTheTotal(t *testing.T) {
	f := start(t, itemTable+"; CREATE TABLE other (n int)", harness.WithMemory(server.MinMemory))
	if !f.refusesOneOf(2*subscriptionMiB, func(int) string {
		f.MustExec("TRUNCATE other") // after which the query has new copies of its rows
		return "SUBSCRIBE " + sized(1) + " WHERE NOT EXISTS (TABLE other)"
	}) {
		t.Error("snapshots are not counted")
	}
	for _, row := range f.Rows("SELECT id FROM eddy.subscriptions") {
		f.MustExec("FETCH SUBSCRIPTION " + row[0])
	}
	f.MustExec("SUBSCRIBE " + sized(subscriptionMiB-4))
}
