package tasks

import (
	"testing"
	"time"

	"github.com/jonboulle/clockwork"
	"go.uber.org/goleak"

	"github.com/eddydb/eddy/tests/harness"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// nap is a statement that blocks until the clock has moved by napLength.
const (
	nap       = "SELECT pg_sleep(10.5)"
	napLength = 10500 * time.Millisecond
)

// napClock tells when a statement has begun its nap.
type napClock struct {
	*clockwork.FakeClock
	naps chan struct{}
}

func (c napClock) NewTimer(d time.Duration) clockwork.Timer {
	timer := c.FakeClock.NewTimer(d)
	if d == napLength {
		c.naps <- struct{}{}
	}
	return timer
}

// world is a server with a table log, and a connection to it.
type world struct {
	*harness.Conn
	t     *testing.T
	eddy  *harness.Eddy
	clock napClock
}

func start(t *testing.T) *world { return startAt(t, time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)) }

func startAt(t *testing.T, now time.Time) *world {
	w := &world{t: t, clock: napClock{clockwork.NewFakeClockAt(now), make(chan struct{}, 100)}}
	w.eddy = harness.StartEddy(t, harness.WithClock(w.clock))
	w.Conn = w.eddy.Connect(t)
	w.MustExec("CREATE TABLE log (v text)")
	return w
}

func (w *world) restartAfter(downtime time.Duration) {
	w.eddy.Stop()
	w.clock.Advance(downtime)
	w.eddy.Restart()
	w.Conn = w.eddy.Connect(w.t)
}

// pass moves the clock, and gives whatever is due its turn by waiting for a later task.
func (w *world) pass(d time.Duration) {
	w.t.Helper()
	w.clock.Advance(d)
	w.MustExec("SCHEDULE 'marker' ONCE AFTER 0 AS $$UNSCHEDULE 'marker'$$")
	w.AwaitRows("SELECT name FROM eddy.tasks WHERE name = 'marker'")
}

// expectRuns waits until task t's runs are those that started at these times of day.
func (w *world) expectRuns(times ...string) {
	w.t.Helper()
	w.AwaitRows("SELECT split_part(left(started_at::text, -3), ' ', 2) FROM eddy.task_runs WHERE name = 't' ORDER BY run", times...)
}

func (w *world) awaitNap() {
	w.t.Helper()
	select {
	case <-w.clock.naps:
	case <-time.After(harness.Patience):
		w.t.Fatal("no run began")
	}
}
