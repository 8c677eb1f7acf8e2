package main

import (
	"context"
	"testing"

	"github.com/eddydb/eddy/tests/harness"
)

func TestMain(m *testing.M) { harness.Main(m) }

// Held in memory, the queries' rows would take about twice the limit.
func TestASmallBudgetBoundsTheProcess(t *testing.T) {
	const rows, limitMiB = 50_000, 256
	t.Setenv("GOGC", "100")
	o := options{binary: harness.Binary(t), dir: t.TempDir(), memory: "32MB"}
	for name, part := range map[string]func(context.Context, server, int) (budgetRun, error){
		"queries":     runLargeQueries,
		"transaction": runLargeTransaction,
	} {
		run, err := onNewServer(t.Context(), o, func(s server) (budgetRun, error) { return part(t.Context(), s, rows) })
		if err != nil || run.peakMiB >= limitMiB {
			t.Errorf("%s: the peak is %.0f MiB, error %v", name, run.peakMiB, err)
		}
		t.Logf("%s: %.0f MiB", name, run.peakMiB)
	}
}
