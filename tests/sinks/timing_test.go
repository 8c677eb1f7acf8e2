package sinks

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/jonboulle/clockwork"

	"github.com/eddydb/eddy/server"
	"github.com/eddydb/eddy/tests/harness"
)

// waitClock tells of the timers that last a minute or more, which only sinks set.
type waitClock struct {
	*clockwork.FakeClock
	waits chan time.Duration
}

func newWaitClock() waitClock {
	return waitClock{clockwork.NewFakeClock(), make(chan time.Duration, 100)}
}

func (c waitClock) NewTimer(d time.Duration) clockwork.Timer {
	timer := c.FakeClock.NewTimer(d)
	if d >= time.Minute {
		c.waits <- d
	}
	return timer
}

func (c waitClock) next(t *testing.T) time.Duration {
	t.Helper()
	harness.Eventually(t, "a sink to wait", func() bool { return len(c.waits) > 0 })
	return <-c.waits
}

func TestRetryPolicies(t *testing.T) {
	const linear, exponential = "[1 1 1 1]", "[1 2 4 5]"
	for policy, want := range map[string]string{
		"linear": linear, "0": linear, "LinearRetryPolicy": linear, "exponential": exponential, "1": exponential,
		"'ExponentialRetryPolicy'": exponential,
	} {
		clock := newWaitClock()
		w := start(t, harness.WithClock(clock))
		w.answerWith(http.StatusBadGateway)
		w.createSink("max_batch_size = 1, transmit_min_backoff = 60000000000, transmit_max_backoff = '5m', transmit_max_retries = 5, " +
			"transmit_retry_policy = " + policy)
		w.MustExec("INSERT INTO t VALUES (1), (2)")
		var minutes []float64
		for range 4 {
			wait := clock.next(t)
			minutes = append(minutes, wait.Minutes())
			clock.Advance(wait)
		}
		w.AwaitRows("SELECT pending, dropped, delivered_index FROM eddy.sinks", "0|2|0")
		w.awaitError("502")
		if fmt.Sprint(minutes) != want || len(w.all()) != 5 || !strings.Contains(w.log.String(), "dropped 2 events") {
			t.Errorf("%s: %d attempts, with waits of %v, and the log\n%s", policy, len(w.all()), minutes, w.log.String())
		}
		w.answerWith(http.StatusOK)
		w.insert(3)
		w.expect(inserted("3"))
		w.restart()
		w.AwaitRows("SELECT pending, dropped, last_error FROM eddy.sinks", "0|2|NULL")
	}
}

func TestBatchGoesWhenFullOrOld(t *testing.T) {
	clock := newWaitClock()
	w := start(t, harness.WithClock(clock))
	w.createSink("max_batch_size = 3, max_batch_delay = '1 hour', transmit_timeout = '1 day'")
	w.insert(1, 2, 3, 4)
	w.expect(inserted("1"), inserted("2"), inserted("3"))
	w.AwaitRows("SELECT pending FROM eddy.sinks", "1")
	clock.Advance(59 * time.Minute)
	w.insert(5)
	w.ExpectRows("SELECT pending FROM eddy.sinks", "2")
	harness.Eventually(t, "the second batch", func() bool {
		clock.Advance(time.Second)
		return len(w.all()) == 2
	})
	if requests := w.all(); len(requests[0].groups) != 3 || len(requests[1].groups) != 2 {
		t.Fatalf("got %s and %s", requests[0].body, requests[1].body)
	}
}

func TestStuckReceiverHoldsUpNobody(t *testing.T) {
	arrived := make(chan struct{}, 10)
	stuck := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		arrived <- struct{}{}
		<-r.Context().Done()
	}))
	t.Cleanup(stuck.Close)
	unread, stdout := io.Pipe()
	t.Cleanup(func() { _ = unread.Close() })
	clock := newWaitClock()
	w := start(t, harness.WithClock(clock), func(c *server.Config) { c.Stdout = stdout })
	w.MustExec("CREATE SINK s TO $1 WITH (transmit_timeout = '7s', "+prompt+")", stuck.URL)
	w.MustExec("CREATE SINK printer TO 'stdout' WITH (" + prompt + ")")
	w.MustExec("CREATE SINK healthy TO $1 WITH ("+prompt+")", w.URL)
	w.insert(1)
	<-arrived
	w.insert(2)
	w.AwaitRows("SELECT name, pending, last_error FROM eddy.sinks ORDER BY name", "healthy|0|NULL", "printer|2|NULL", "s|2|NULL")
	clock.Advance(7 * time.Second)
	w.awaitError("transmit_timeout")
}

func TestWhichStatusesAcknowledge(t *testing.T) {
	w := start(t)
	w.createSink(prompt)
	w.answerWith(http.StatusTemporaryRedirect)
	w.insert(1)
	w.awaitError("redirects are not followed")
	for i, status := range []int{http.StatusOK, http.StatusCreated, http.StatusAccepted, http.StatusNoContent, 299} {
		w.answerWith(status)
		w.insert(2 + i)
		w.AwaitRows("SELECT pending, dropped, last_error FROM eddy.sinks", "0|0|NULL")
	}
	w.MustExec("ALTER SINK s SET (accept_any_2xx = false)")
	w.AwaitRows("SELECT pending FROM eddy.sinks", "0")
	w.insert(10)
	w.awaitError("accept_any_2xx")
}

func TestGonePausesTheSink(t *testing.T) {
	w := start(t)
	w.createSink("transmit_max_retries = 1, max_batch_size = 1")
	w.answerWith(http.StatusGone)
	w.insert(1, 2)
	w.AwaitRows("SELECT paused, pending, dropped, last_error LIKE '%410 Gone%RESUME%' FROM eddy.sinks", "t|2|0|t")
	w.restart()
	w.ExpectRows("SELECT paused, pending FROM eddy.sinks", "t|2")
	if sent := len(w.all()); sent != 1 {
		t.Errorf("got %d requests, want 1", sent)
	}
	w.answerWith(http.StatusOK)
	w.MustExec("ALTER SINK s RESUME")
	w.expect(inserted("1"), inserted("2"))
}

func TestRetryAfterIsObeyed(t *testing.T) {
	clock := waitClock{clockwork.NewFakeClockAt(time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)), make(chan time.Duration, 100)}
	cases := []struct {
		header string
		wait   time.Duration
	}{
		{"Tue, 01 Jan 2030 00:07:00 GMT", 7 * time.Minute},
		{"300", 5 * time.Minute},
		{"99999999999999999999999", time.Hour},
		{"Fri, 31 Dec 9999 00:00:00 GMT", time.Hour},
		{"1", time.Minute},
		{"-300", time.Minute},
		{"Mon, 01 Jan 2001 00:00:00 GMT", time.Minute},
	}
	var requests atomic.Int64
	busy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		if i := int(requests.Add(1)) - 1; i < len(cases) {
			w.Header().Set("Retry-After", cases[i].header)
			w.WriteHeader(http.StatusTooManyRequests)
		}
	}))
	t.Cleanup(busy.Close)
	w := start(t, harness.WithClock(clock))
	w.MustExec("CREATE SINK s TO $1 WITH (max_batch_size = 1, transmit_min_backoff = '1m')", busy.URL)
	w.insert(1)
	for _, c := range cases {
		wait := clock.next(t)
		if wait != c.wait {
			t.Errorf("Retry-After: %s: waited %s, want %s", c.header, wait, c.wait)
		}
		clock.Advance(wait)
	}
	w.AwaitRows("SELECT pending, dropped FROM eddy.sinks", "0|0")
}
