package live_test

import (
	"fmt"
	"math"
	"testing"
	"time"

	"github.com/eddydb/eddy/tests/harness"
)

func TestAfterKeepsWhatItReturns(t *testing.T) {
	f := start(t, itemTable)
	subscriber := f.connect()
	subscriber.MustExec("SUBSCRIBE SELECT n FROM item")
	subscriber.Disconnect()
	first := f.expect("1 AFTER 0", "1 snapshot +[0]")
	f.repeat(2, bump)
	f.connect().Rows("FETCH SUBSCRIPTION " + after("1", first)) // a reply that is lost
	second := f.expect(after("1", first)+" LIMIT 1", "1 diff -[0] +[1]")
	third := f.expect(after("1", second), "1 diff -[1] +[2]")
	f.expect(after("1", third))
	for _, unreachable := range []int64{0, first, third + 100, math.MaxInt64} {
		f.expect(after("1", f.expect(after("1", unreachable), "1 snapshot +[2]")))
	}
}

func TestWithoutSnapshotsALostPositionIsAReset(t *testing.T) {
	f := start(t, itemTable)
	f.MustExec("SUBSCRIBE (snapshot = off) SELECT n FROM item")
	f.expect("1 AFTER 0")
	f.MustExec(bump)
	f.expect(after("1", f.expect("1 AFTER 0", "1 diff -[0] +[1]")))
	f.expect("1 AFTER 0", "1 reset")
}

func TestRestart(t *testing.T) {
	f := start(t, itemTable)
	f.MustExec("SUBSCRIBE SELECT n FROM item; SUBSCRIBE SELECT 1; UNSUBSCRIBE 2")
	seq := f.expect("1", "1 snapshot +[0]")
	interrupted := f.startFetch("1 WAIT '1 day'")
	f.restart()
	<-interrupted.done
	if interrupted.err == nil {
		t.Error("a fetch that was waiting at shutdown succeeded")
	}
	f.MustExec(bump)
	seq = f.expect(after("1", seq), "1 snapshot +[1]")
	f.MustExec(bump)
	f.expect(after("1", seq), "1 diff -[1] +[2]")
	f.ExpectError("42704", "FETCH SUBSCRIPTION 2")
	if id := number(t, f.Value("SUBSCRIBE SELECT 1")); id <= 2 {
		t.Errorf("id %d was used again", id)
	}
}

func TestWaitEnds(t *testing.T) {
	// Each ending is followed by one bump, whose diff must still be there.
	for name, end := range map[string]func(*fixture, *waiting){
		"when the time is up": func(f *fixture, w *waiting) {
			harness.Eventually(f.t, "the fetch ends", func() bool {
				f.clock.Advance(time.Minute)
				return w.ended()
			})
			expectDiffs(f.t, w.diffs())
		},
		"when cancelled": func(f *fixture, w *waiting) {
			if err := w.PgConn().CancelRequest(f.t.Context()); err != nil {
				f.t.Fatal(err)
			}
			w.expectError("57014")
		},
		"when its client goes": func(f *fixture, w *waiting) { f.awaitFetchEvent(w.hangUp) },
		"at a newer fetch": func(f *fixture, w *waiting) {
			harness.Eventually(f.t, "the fetch ends", func() bool { return len(f.fetch("1")) == 0 && w.ended() })
			expectDiffs(f.t, w.diffs())
		},
	} {
		t.Run(name, func(t *testing.T) {
			f := start(t, itemTable)
			f.MustExec("SUBSCRIBE (snapshot = off) SELECT n FROM item")
			var w *waiting
			f.awaitFetchEvent(func() { w = f.startFetch("1 WAIT '5 minutes'") })
			end(f, w)
			f.MustExec(bump)
			f.expect("1", "1 diff -[0] +[1]")
		})
	}
}

func TestWaitIsWoken(t *testing.T) {
	f := start(t, itemTable)
	f.MustExec("SUBSCRIBE (snapshot = off) SELECT 6 / (2 - n) FROM item")
	w := f.startFetch("1 WAIT '1 day'")
	f.MustExec("UPDATE item SET id = 2") // leaves the result as it is
	f.MustExec(bump)
	expectDiffs(t, w.diffs(), "1 diff -[3] +[6]")

	w = f.startFetch("1 WAIT '1 day'")
	f.MustExec(bump)
	w.expectError("22012")

	f.MustExec(bump)
	f.expect("1", "1 diff -[6] +[-6]")
	w = f.startFetch("1 WAIT '1 day'")
	f.MustExec("UNSUBSCRIBE 1")
	w.expectError("42704")
}

func TestTTL(t *testing.T) {
	f := start(t, itemTable)
	f.MustExec(`SUBSCRIBE (ttl = '1 minute', name = 'idle') SELECT 1; SUBSCRIBE (ttl = '1 minute') SELECT 2;
		SUBSCRIBE (ttl = '1 minute', snapshot = off, group = 'g') SELECT n FROM item; SUBSCRIBE SELECT 4`)
	const ids = "SELECT id FROM eddy.subscriptions"
	var w *waiting
	f.awaitFetchEvent(func() { w = f.startFetch("GROUP 'g' WAIT '1 day'") })
	f.clock.Advance(59 * time.Second)
	f.expect("2", "2 snapshot +[2]")
	f.clock.Advance(59 * time.Second)
	f.ExpectRows(ids, "2", "3", "4")
	f.ExpectError("42704", "FETCH SUBSCRIPTION 1")
	f.ExpectRows("SUBSCRIBE (name = 'idle') SELECT 'another query'", "5")
	f.MustExec(bump)
	expectDiffs(t, w.diffs(), "3 diff -[0] +[1]")

	f.server.Stop()
	f.clock.Advance(48 * time.Hour)
	f.restart()
	f.ExpectRows(ids, "2", "3", "4", "5")
	f.clock.Advance(59 * time.Minute)
	f.ExpectRows(ids, "4", "5")
	f.restart() // what has expired stays gone
	f.ExpectRows(ids, "4", "5")
	f.clock.Advance(time.Hour)
	f.ExpectRows(ids)
}

func TestTick(t *testing.T) {
	for _, now := range []string{"now()", "statement_timestamp()", "localtimestamp", "'now'::text::timestamptz"} {
		t.Run(now, func(t *testing.T) {
			f := start(t, "CREATE TABLE lease (id int, until timestamptz); INSERT INTO lease VALUES (1, now() + interval '5 seconds')")
			f.MustExec(fmt.Sprintf("SUBSCRIBE (tick = '1 minute') SELECT id FROM lease WHERE until > %s", now))
			first := f.expect("1", "1 snapshot +[1]")
			f.clock.Advance(59 * time.Second)
			f.expect("1")
			w := f.startFetch("1 WAIT '1 day'")
			harness.Eventually(t, "the tick comes", func() bool {
				f.clock.Advance(time.Second)
				return w.ended()
			})
			expectDiffs(t, w.diffs(), "1 diff -[1]")
			if w.diffs()[0].seq <= first {
				t.Errorf("seq %d follows %d", w.diffs()[0].seq, first)
			}
		})
	}
}
