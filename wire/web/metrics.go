package web

import (
	"context"
	"net/http"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/eddydb/eddy/engine"
	"github.com/eddydb/eddy/engine/activity"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/sqlerr"
)

// metricsCatchUpTimeout is how long a scrape waits for the node to catch up with its cluster. After that the
// roles count as the node last knew them, as the metrics matter most when it cannot.
const metricsCatchUpTimeout = 500 * time.Millisecond

func (s *Server) metricsHandler() handler {
	registry := prometheus.NewRegistry()
	registry.MustRegister(collector{s.engine})
	registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	exposition := promhttp.HandlerFor(registry, promhttp.HandlerOpts{})
	return func(w http.ResponseWriter, r *http.Request) error {
		ctx, cancel := context.WithTimeout(r.Context(), metricsCatchUpTimeout)
		defer cancel()
		_ = s.engine.Store.AwaitCurrent(ctx)
		who, err := s.identify(r, credentials{})
		if err != nil {
			return err
		}
		if who.jwt != nil || !s.engine.Store.Catalog().RightsOf(who.Role, schema.Shared).ActsAs(schema.ReadAllStats) {
			return sqlerr.Denied("must be a superuser or a member of pg_read_all_stats to read the metrics")
		}
		exposition.ServeHTTP(w, r)
		return nil
	}
}

// collector reads the server's parts at each scrape, so none of them knows of Prometheus.
type collector struct{ *engine.Engine }

// Describe leaves the collector unchecked, as which metrics it has depends on the sinks.
func (collector) Describe(chan<- *prometheus.Desc) {}

func (c collector) Collect(out chan<- prometheus.Metric) {
	emitter := func(kind prometheus.ValueType) func(name, help string, value float64, labels prometheus.Labels) {
		return func(name, help string, value float64, labels prometheus.Labels) {
			out <- prometheus.MustNewConstMetric(prometheus.NewDesc("eddy_"+name, help, nil, labels), kind, value)
		}
	}
	gauge, counter := emitter(prometheus.GaugeValue), emitter(prometheus.CounterValue)

	connections := c.Processes.CountByProtocol()
	for _, protocol := range []activity.Protocol{activity.Postgres, activity.EventStream, activity.WebSocket} {
		labels := prometheus.Labels{"protocol": string(protocol)}
		gauge("connections", "Connections that have logged in.", float64(connections[protocol]), labels)
	}
	counter("commits_total", "The number of the latest commit.", float64(c.Store.Seq()), nil)

	load := c.Subscriptions.Load()
	for kind, count := range map[string]int{"stored": load.Stored, "http": load.InFeeds} {
		gauge("subscriptions", "Subscriptions to queries and to tables.", float64(count), prometheus.Labels{"kind": kind})
	}
	gauge("subscription_lag_seconds", "The age of the oldest commit that a live query has yet to take in.", load.Lag.Seconds(), nil)
	gauge("subscription_memory_bytes", "The results, state and unread diffs of all live queries.", float64(load.Bytes), nil)

	succeeded, failed := c.Scheduler.Runs()
	counter("task_runs_total", "Runs of tasks, failed ones included.", float64(succeeded+failed), nil)
	counter("task_failures_total", "Runs of tasks that failed.", float64(failed), nil)

	sinks, err := c.Sinks.Statuses(context.Background())
	if err != nil {
		out <- prometheus.NewInvalidMetric(prometheus.NewInvalidDesc(err), err)
	}
	for _, sink := range sinks {
		database := c.Store.Catalog().Object(sink.Database)
		if database == nil {
			continue
		}
		labels, failing := prometheus.Labels{"database": database.Head().Name.Name, "sink": sink.Name.Name}, 0.0
		if sink.Failing {
			failing = 1
		}
		gauge("sink_pending_events", "Events that a sink has yet to deliver.", float64(sink.Pending), labels)
		gauge("sink_failing", "1 while a sink has a last_error.", failing, labels)
		counter("sink_dropped_events_total", "Events that a sink has given up.", float64(sink.Dropped), labels)
	}
}
