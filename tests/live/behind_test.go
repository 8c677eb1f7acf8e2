package live_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/eddydb/eddy/subscriptions/live"
	"github.com/eddydb/eddy/tests/harness"
)

func TestStalledReaderGetsMergedDiffs(t *testing.T) {
	const commits = live.MaxQueuedDiffs + 50
	f := start(t, itemTable)
	f.MustExec("SUBSCRIBE SELECT n FROM item; SUBSCRIBE SELECT n FROM item; SUBSCRIBE SELECT n FROM item")
	keen, sent := newReplica(t), 0
	for range commits / 50 {
		f.repeat(50, bump)
		diffs := f.fetch("1")
		keen.apply(diffs)
		sent += len(diffs)
	}
	if sent != commits+1 {
		t.Errorf("the reader that kept up got %d diffs, want one for each of %d commits and a snapshot", sent, commits)
	}
	f.ExpectRows("SELECT pending FROM eddy.subscriptions WHERE id = 2", fmt.Sprint(live.MaxQueuedDiffs))

	stalled := newReplica(t)
	for i := range live.MaxQueuedDiffs / 1000 {
		diffs := f.fetch([]string{"2", "2 LIMIT 5000"}[i%2])
		stalled.apply(diffs)
		if len(diffs) != 1000 {
			t.Fatalf("fetch %d returned %d diffs, want 1000", i, len(diffs))
		}
	}
	if stalled.seq != keen.seq || !slices.Equal(stalled.rows[2], keen.rows[1]) {
		t.Errorf("the stalled reader ends with %v at %d, want %v at %d", stalled.rows, stalled.seq, keen.rows, keen.seq)
	}
	f.expect(after("3", keen.seq-1), fmt.Sprintf("3 snapshot +[%d]", commits)) // inside the merged span
}

// wideQuery has diffs of 2 MiB, so that eight fill a buffer.
const wideQuery = "SELECT n, repeat('x', 1 << 20) FROM item"

func TestGroupNeverEndsInsideAMergedSpan(t *testing.T) {
	f := start(t, itemTable)
	f.MustExec("SUBSCRIBE (group = 'g', snapshot = off) " + wideQuery + "; SUBSCRIBE (group = 'g', snapshot = off) SELECT n FROM item")
	f.MustExec("SUBSCRIBE (snapshot = off) SELECT n FROM item")
	f.repeat(20, bump)
	commits := f.fetch("3")
	harness.Eventually(t, "all diffs are computed", func() bool {
		return number(t, f.Value("SELECT min(seq) FROM eddy.subscriptions")) == commits[19].seq
	})
	f.ExpectRows("SELECT pending FROM eddy.subscriptions", "8", "20", "0")

	diffs := f.fetch(after("GROUP 'g'", commits[6].seq) + " LIMIT 1")
	if len(diffs) != 14 || diffs[12].id != 1 || diffs[12].seq != commits[19].seq || diffs[12].removed[0][:3] != "[7," {
		t.Fatalf("want one merged diff and the other member's 13, got %.30s", diffs)
	}
	f.expect(after("GROUP 'g'", commits[17].seq)+" LIMIT 1", "2 diff -[18] +[19]", "1 reset", "2 diff -[19] +[20]")
}

// slowQuery takes far longer than a commit does.
const slowQuery = "SELECT n, (SELECT count(*) FROM generate_series(1, 200000) g WHERE g < n * 0 + 2) FROM item"

func TestQueryThatCannotKeepPaceSkipsAhead(t *testing.T) {
	const commits = 100
	f := start(t, itemTable)
	f.MustExec("SUBSCRIBE (group = 'g') " + slowQuery + "; SUBSCRIBE (group = 'g') SELECT n, 1 FROM item")
	r := newReplica(t)
	r.apply(f.fetch("GROUP 'g'"))
	f.repeat(commits, bump)
	f.clock.Advance(live.MaxLag + time.Second)
	fetches := 0
	for r.rows[1][0] != fmt.Sprintf("[%d,1]", commits) {
		diffs := f.fetch("GROUP 'g' LIMIT 1")
		r.apply(diffs)
		if len(diffs) == 0 || !slices.Equal(r.rows[1], r.rows[2]) {
			t.Fatalf("after %d diffs the members hold %v", len(diffs), r.rows)
		}
		fetches++
	}
	if fetches >= commits {
		t.Errorf("it took %d fetches to cover %d commits, so none were merged", fetches, commits)
	}
}

func TestLeavingWhileAQueryRunsConsumesNothing(t *testing.T) {
	f := start(t, itemTable)
	f.MustExec("SUBSCRIBE SELECT (SELECT count(*) FROM generate_series(1, n * 1000000000000)) FROM item")
	f.MustExec(bump) // its next run is endless, and shutdown must stop it
	var w *waiting
	f.awaitFetchEvent(func() { w = f.startFetch("1") })
	f.awaitFetchEvent(w.hangUp)
	f.ExpectRows("SELECT pending FROM eddy.subscriptions", "1")
}

func TestResultPastItsSizeLimit(t *testing.T) {
	f := start(t, itemTable)
	f.MustExec(fmt.Sprintf("SUBSCRIBE SELECT repeat('x', n * %d) FROM item", live.MaxQueryBytes))
	f.MustExec(bump)
	f.expect("1", `1 snapshot +[""]`)
	f.ExpectError("53200", "FETCH SUBSCRIPTION 1")
}

func TestSnapshotLargerThanTheBufferDoesNotFillIt(t *testing.T) {
	const rows = live.MaxQueuedBytes/1000 + 1
	f := start(t, itemTable)
	f.MustExec(fmt.Sprintf("SUBSCRIBE SELECT repeat('x', 1000) FROM generate_series(1, %d) UNION ALL SELECT n::text FROM item", rows))
	f.repeat(2, bump)
	if tag := f.MustExec("FETCH SUBSCRIPTION 1 LIMIT 1 AS ROWS"); tag != fmt.Sprint("FETCH ", rows+2) {
		t.Errorf("got %s, want a reset and %d rows", tag, rows+1)
	}
	f.expect("1", `1 diff -["0"] +["1"]`, `1 diff -["1"] +["2"]`)
}

func TestIndexInMemoryMissesNoCommitOfATableThatWasNotWatched(t *testing.T) {
	f := start(t, itemTable+"; CREATE TABLE t AS SELECT generate_series(1, 200) k; CREATE VIEW v AS TABLE t")
	f.MustExec(`SUBSCRIBE SELECT (SELECT count(*) FROM generate_series(1, n * 1000000000000)), (SELECT count(*) FROM v WHERE k = g)
		FROM item, generate_series(1, 5) g`)
	f.MustExec(bump) // which it never gets past, so that it keeps its index on t
	f.MustExec("CREATE OR REPLACE VIEW v AS SELECT 1 k")
	f.MustExec("INSERT INTO t VALUES (0)")
	f.MustExec("SUBSCRIBE SELECT k FROM t WHERE k = 0")
	f.expect("2", "2 snapshot +[0]")
}
