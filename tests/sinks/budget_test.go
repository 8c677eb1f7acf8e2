package sinks

import (
	"testing"

	"github.com/eddydb/eddy/server"
	"github.com/eddydb/eddy/sql/memory"
)

func TestBatchIsStreamedWhenMemoryIsShort(t *testing.T) {
	const rows = 100
	budget := memory.NewBudget(server.MinMemory)
	w := start(t, func(config *server.Config) { config.Budget = budget })
	w.createSink(prompt + ", secret = '" + secret + "'")
	w.MustExec("ALTER SINK s PAUSE")
	w.MustExec("INSERT INTO t SELECT n, repeat('x', 20000) FROM generate_series(1, $1::int) n", rows)
	statement := budget.Account()
	for statement.Grow(1<<10) == nil {
		continue
	}
	w.MustExec("ALTER SINK s RESUME")
	request := w.awaitRequests(1)[0]
	verify(t, request)
	if got := len(request.groups[0].Events); got != rows {
		t.Errorf("got %d events, want %d", got, rows)
	}
	statement.Release()
	w.eddy.Stop()
	if budget.Used() != 0 {
		t.Errorf("%d bytes are not given back", budget.Used())
	}
}
