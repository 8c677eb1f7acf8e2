package live_test

import (
	"context"
	"fmt"
	"slices"
	"testing"

	"github.com/eddydb/eddy/server"
	"github.com/eddydb/eddy/sql/memory"
	"github.com/eddydb/eddy/tests/harness"
)

const wideTable = "CREATE TABLE wide AS SELECT id, 0 AS n, repeat('x', 1000) AS pad FROM generate_series(1, 300) id"

// startOnBudget starts a server with the least memory, and returns its budget.
func startOnBudget(t *testing.T, setup string) (*fixture, *memory.Pool) {
	t.Helper()
	budget := memory.NewBudget(server.MinMemory)
	return start(t, setup, func(config *server.Config) {
		config.Memory = server.MinMemory
		config.Budget = budget
	}), budget
}

// exhaust takes all of a budget that a large statement can, until release is called.
func exhaust(budget *memory.Pool) (release func()) {
	statement := budget.Account()
	for statement.Grow(1<<10) == nil {
		continue
	}
	return statement.Release
}

func expectAllGivenBack(t *testing.T, budget *memory.Pool) {
	t.Helper()
	harness.Eventually(t, "all memory is given back", func() bool { return budget.Used() == 0 })
}

// expectSnapshot checks that a replica holds for a subscription what a new one would start with.
func (f *fixture) expectSnapshot(held *replica, query string, id int64) {
	f.t.Helper()
	fresh := f.fetch(f.Value("SUBSCRIBE " + query))[0].added
	slices.Sort(fresh)
	if !slices.Equal(held.sorted(id), fresh) {
		f.t.Errorf("%s\n got %.20q\nwant %.20q", query, held.sorted(id), fresh)
	}
}

func TestSubscriptionsGiveAllMemoryBack(t *testing.T) {
	f, budget := startOnBudget(t, wideTable)
	for _, subscription := range []string{
		"SELECT * FROM wide",
		"SELECT * FROM wide",
		"(positions = on) SELECT * FROM wide ORDER BY n, id LIMIT 20",
		"(name = 'joined') SELECT count(*) FROM wide a JOIN wide b USING (id)",
		"SELECT * FROM wide WHERE now() IS NOT NULL ORDER BY pad, id",
		"SELECT 1 / (n - 2) FROM wide",
		"TO wide",
	} {
		f.MustExec("SUBSCRIBE " + subscription)
	}
	if budget.Used() < 2*300*1000 {
		t.Errorf("two copies of the table take only %d bytes", budget.Used())
	}
	f.repeat(12, "UPDATE wide SET n = n + 1")
	f.MustExec("ALTER TABLE wide ADD extra int")
	f.MustExec("FETCH SUBSCRIPTION 1; FETCH SUBSCRIPTION 3 LIMIT 2; FETCH SUBSCRIPTION 5; FETCH SUBSCRIPTION 7")
	f.server.Stop()
	expectAllGivenBack(t, budget)

	f.restart()
	f.MustExec("TABLE eddy.subscriptions") // which plans the dormant ones
	f.MustExec("FETCH SUBSCRIPTION 1; FETCH SUBSCRIPTION 4; FETCH SUBSCRIPTION 5")
	f.repeat(3, "UPDATE wide SET n = n + 1")
	for id := range 7 {
		f.MustExec("UNSUBSCRIBE $1", id+1)
	}
	expectAllGivenBack(t, budget)
}

func TestLargeStatementDoesNotFailSubscriptions(t *testing.T) {
	f, budget := startOnBudget(t, wideTable+"; "+itemTable)
	queries := []string{
		"SELECT id, pad FROM wide WHERE id <= (SELECT n FROM item)",
		"SELECT id, pad FROM wide WHERE id <= (SELECT n FROM item) AND now() IS NOT NULL ORDER BY pad, id",
		"SELECT length(string_agg(pad, '')) FROM wide WHERE id <= (SELECT n FROM item) AND now() IS NOT NULL",
	}
	for _, query := range queries {
		f.MustExec("SUBSCRIBE (group = 'g') " + query)
	}
	release := exhaust(budget)
	f.ExpectError("53200", "SUBSCRIBE TABLE wide")
	held := newReplica(t)
	for range 3 {
		f.MustExec("UPDATE item SET n = n + 70")
		held.apply(f.fetch("GROUP 'g'"))
	}
	release()
	for i, query := range queries {
		f.expectSnapshot(held, query, int64(i+1))
	}
}

func TestReadersThatStayAwayGetASnapshotWhenMemoryIsFull(t *testing.T) {
	const readers = 60 // each of whose merged diffs would take over half a MiB
	f, budget := startOnBudget(t, wideTable)
	alone := newReplica(t)
	grouped := newReplica(t)
	for range readers / 2 {
		f.MustExec("SUBSCRIBE TABLE wide; SUBSCRIBE (group = 'g') TABLE wide")
	}
	prompt := f.Value("SUBSCRIBE (snapshot = off) SELECT sum(n) FROM wide")
	alone.apply(f.fetch("1"))
	grouped.apply(f.fetch("GROUP 'g'"))
	for n := range 40 {
		f.MustExec("UPDATE wide SET n = n + 1")
		f.expect(prompt, fmt.Sprintf("%s diff -[%d] +[%d]", prompt, 300*n, 300*(n+1)))
		if budget.Used() > server.MinMemory {
			t.Fatalf("after %d commits the server holds %d bytes", n+1, budget.Used())
		}
	}
	alone.apply(f.fetch(after("1", alone.seq)))
	grouped.apply(f.fetch("GROUP 'g'"))
	f.expectSnapshot(alone, "TABLE wide", 1)
	f.expectSnapshot(grouped, "TABLE wide", 2)
	f.expectSnapshot(grouped, "TABLE wide", readers)
}

func TestFetchOfEventsEndsEarlyWhenMemoryIsShort(t *testing.T) {
	f, budget := startOnBudget(t, wideTable)
	f.MustExec("SUBSCRIBE TO wide")
	f.MustExec("UPDATE wide SET n = 1")
	release := exhaust(budget)
	first := len(f.Rows("FETCH SUBSCRIPTION 1"))
	release()
	rest := len(f.Rows("FETCH SUBSCRIPTION 1"))
	if first == 0 || rest == 0 || first+rest != 300 {
		t.Errorf("got %d events and then %d, want 300 in two fetches", first, rest)
	}
}

func TestListenerThatIsFurthestBehindGoesWhenMemoryIsFull(t *testing.T) {
	const burst = 100 // of 7 KB each
	f, budget := startOnBudget(t, itemTable)
	behind := f.connect()
	behind.MustExec("LISTEN c")
	behind.MustExec("BEGIN")
	prompt := f.connect()
	prompt.MustExec("LISTEN c")
	ctx, cancel := context.WithTimeout(t.Context(), harness.Patience)
	defer cancel()
	for range 20 {
		f.MustExec(fmt.Sprintf("SELECT pg_notify('c', repeat('x', 7000) || n) FROM generate_series(1, %d) n", burst))
		for range burst {
			if err := prompt.PgConn().WaitForNotification(ctx); err != nil {
				t.Fatal(err)
			}
		}
	}
	if err := behind.PgConn().WaitForNotification(ctx); harness.SQLState(err) != "53200" {
		t.Errorf("got %v, want 53200", err)
	}
	expectAllGivenBack(t, budget)
}
