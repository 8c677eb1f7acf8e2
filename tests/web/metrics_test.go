package web

import (
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"testing"
)

// metric returns the value of a series, written with its labels.
func (s *site) metric(series string) float64 {
	s.t.Helper()
	for line := range strings.Lines(s.body(s.get("/metrics"), http.StatusOK)) {
		if text, found := strings.CutPrefix(line, series+" "); found {
			value, err := strconv.ParseFloat(strings.TrimSpace(text), 64)
			if err != nil {
				s.t.Fatal(err)
			}
			return value
		}
	}
	s.t.Fatalf("there is no %s", series)
	return 0
}

func TestMetrics(t *testing.T) {
	receiver := httptest.NewServer(http.NotFoundHandler())
	t.Cleanup(receiver.Close)
	s := start(t, orders)
	commits := s.metric("eddy_commits_total")
	s.db.MustExec("DELETE FROM orders WHERE id = 2")
	equal(t, s.metric("eddy_commits_total"), commits+1)

	s.db.MustExec(`CREATE SINK "a ""hook""" FOR orders TO '` + receiver.URL + `';
		SCHEDULE 'good' ONCE AFTER 0 AS 'SELECT 1'; SCHEDULE 'bad' ONCE AFTER 0 AS 'SELECT 1 / 0'`)
	s.db.MustExec("INSERT INTO orders VALUES (3), (4), (5); SUBSCRIBE TABLE orders")
	s.db.AwaitRows("SELECT sum(run_count), (SELECT count(last_error) FROM eddy.sinks) FROM eddy.tasks", "2|1")
	s.stream(subscribeURL("table", "orders"))
	s.socket(nil)
	s.socket(nil).subscribe(1, object{"query": "SELECT 1"})
	for series, want := range map[string]float64{
		`eddy_connections{protocol="postgres"}`: 1, `eddy_connections{protocol="sse"}`: 1, `eddy_connections{protocol="websocket"}`: 2,
		`eddy_subscriptions{kind="stored"}`: 1, `eddy_subscriptions{kind="http"}`: 2,
		`eddy_task_runs_total`: 2, `eddy_task_failures_total`: 1,
		`eddy_sink_pending_events{database="postgres",sink="a \"hook\""}`:       3,
		`eddy_sink_failing{database="postgres",sink="a \"hook\""}`:              1,
		`eddy_sink_dropped_events_total{database="postgres",sink="a \"hook\""}`: 0,
	} {
		if got := s.metric(series); got != want {
			t.Errorf("%s: got %v, want %v", series, got, want)
		}
	}
	equal(t, s.metric("eddy_subscription_memory_bytes") > 0, true)
}

func TestLagIsThatOfTheSlowestQuery(t *testing.T) {
	s := start(t, "CREATE TABLE t (n bigint); INSERT INTO t VALUES (1)")
	s.stream(subscribeURL("query", "SELECT count(*) FROM t, generate_series(1, n) a, generate_series(1, n) b WHERE a + b < 0")).data("")
	equal(t, s.metric("eddy_subscription_lag_seconds"), 0)
	s.db.MustExec("UPDATE t SET n = 1000000")
	equal(t, s.metric("eddy_subscription_lag_seconds") > 0, true)
}
