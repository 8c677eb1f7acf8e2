package main

import (
	"context"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"syscall"
	"time"
)

type workload struct {
	name string
	run  func(context.Context, options) ([]figure, error)
}

var workloads = []workload{
	{"pgbench", measurePgbench},
	{"routines", measureRoutines},
	{"search", measureSearch},
	{"churn", measureChurn},
	{"capture", measureCapture},
	{"drain", measureDrain},
	{"memory", measureMemory},
	{"budget", measureBudget},
	{"chat", measureChat},
	{"dashboard", measureDashboard},
	{"bystanders", measureBystanders},
	{"fanout", measureFanout},
	{"websocket", measureWebSocket},
	{"tracker", measureTracker},
	{"connect", measureConnect},
	{"describe", measureDescribe},
	{"temporary", measureTemporary},
	{"cluster", measureCluster},
}

type options struct {
	binary, dir      string
	rounds           int
	duration, churn  time.Duration
	memory           string
	events           int
	scale            int
	rowsPerCommit    int
	rooms, rerunners int
	rows             int
	bystanders       int
	waiters, commits int
	sockets          int
	budgetRows       int
	searchRows       int
	tracker          trackerOptions
}

func main() {
	if err := run(); err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func run() error {
	var names []string
	for _, w := range workloads {
		names = append(names, w.name)
	}
	var o options
	only := flag.String("workload", "", fmt.Sprintf("run only one of %v", names))
	flag.StringVar(&o.binary, "eddy", "bin/eddy", "the program to measure")
	flag.StringVar(&o.dir, "dir", "bin", "where to make data folders: a real disk, which /tmp often is not")
	flag.IntVar(&o.rounds, "rounds", 5, "runs of which the median is taken")
	flag.DurationVar(&o.duration, "duration", 3*time.Second, "length of a timed run")
	flag.DurationVar(&o.churn, "churn", time.Minute, "churn: how long its loads take turns")
	flag.StringVar(&o.memory, "memory", "4GB", "Eddy's --memory")
	flag.IntVar(&o.scale, "scale", 10, "pgbench: its scale factor")
	flag.IntVar(&o.events, "events", 1_000_000, "size of a backlog")
	flag.IntVar(&o.rowsPerCommit, "rows-per-commit", 100, "events in each transaction of a backlog")
	flag.IntVar(&o.budgetRows, "budget-rows", 2_000_000, "budget: rows that each query reads, and that the transaction writes")
	flag.IntVar(&o.searchRows, "search-rows", 1_000_000, "search: rows in each table")
	flag.IntVar(&o.rooms, "rooms", 100_000, "chat: rooms, each with a subscription")
	flag.IntVar(&o.rerunners, "rerunners", 2, "chat and tracker: connections on which PostgreSQL runs queries again")
	flag.IntVar(&o.rows, "rows", 500_000, fmt.Sprintf("dashboard: orders; the large table has %d times as many", largeFactor))
	flag.IntVar(&o.bystanders, "bystanders", 100_000, "bystanders: subscriptions")
	flag.IntVar(&o.waiters, "waiters", 1000, "fanout: waiting connections")
	flag.IntVar(&o.sockets, "sockets", 5000, "websocket: clients")
	flag.IntVar(&o.commits, "commits", 20, "fanout and websocket: timed commits")
	flag.IntVar(&o.tracker.users, "tracker-users", 10_000, "tracker: users, each on a WebSocket")
	flag.IntVar(&o.tracker.tenants, "tracker-tenants", 100, "tracker: tenants")
	flag.IntVar(&o.tracker.issues, "tracker-issues", 200_000, "tracker: issues")
	flag.IntVar(&o.tracker.writes, "tracker-writes", 500, "tracker: writes a second, while latency is measured")
	flag.IntVar(&o.tracker.visiblePercent, "tracker-visible", 10, "tracker: the percentage of those that change a tenant's top issues")
	flag.Parse()
	switch {
	case flag.NArg() > 0:
		return fmt.Errorf("unexpected argument %q: choose a workload with -workload", flag.Arg(0))
	case *only != "" && !slices.Contains(names, *only):
		return fmt.Errorf("-workload: %q is not one of %v", *only, names)
	case min(o.duration, o.churn) <= 0 || min(o.rounds, o.scale, o.rowsPerCommit, o.rooms, o.rerunners, o.rows, o.bystanders, o.waiters,
		o.sockets, o.commits, o.budgetRows, o.searchRows, o.tracker.users, o.tracker.writes, o.tracker.visiblePercent) < 1 ||
		o.events < memorySamples:
		return fmt.Errorf("every time and count must be positive, and -events at least %d", memorySamples)
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	results := newTable(os.Stdout)
	defer results.Flush()
	for _, w := range workloads {
		if *only != "" && *only != w.name {
			continue
		}
		fmt.Fprintln(os.Stderr, "running", w.name)
		figures, err := w.run(ctx, o)
		if err != nil {
			return fmt.Errorf("%s: %w", w.name, err)
		}
		results.add(w.name, figures)
	}
	return nil
}
