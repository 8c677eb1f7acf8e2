package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strconv"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/eddydb/eddy/tests/harness"
)

// loadBatch is how many rows of a large table are written in one transaction.
const loadBatch = 20_000

// server is a running Eddy or PostgreSQL, and a connection to it.
type server struct {
	harness.Endpoint
	conn *pgx.Conn
	// eddy is nil for PostgreSQL.
	eddy *harness.Program
	// opened lists the connections to close before the server stops.
	opened *[]*pgx.Conn
}

// onNewServer measures on an Eddy of its own, whose folder is then removed.
func onNewServer[T any](ctx context.Context, o options, measure func(server) (T, error), flags ...string) (T, error) {
	return onStarted(ctx, o, measure, func(dir string) (server, func() error, error) {
		eddy, err := harness.Serve(o.binary, dir, append(flags, "--memory", o.memory)...)
		if err != nil {
			return server{}, nil, err
		}
		return server{Endpoint: eddy.Endpoint, eddy: eddy}, eddy.Stop, nil
	})
}

// onTwoServers is onNewServer for a comparison in which two take turns.
func onTwoServers[T any](ctx context.Context, o options, measure func([2]server) (T, error)) (T, error) {
	return onNewServer(ctx, o, func(first server) (T, error) {
		return onNewServer(ctx, o, func(second server) (T, error) { return measure([2]server{first, second}) })
	})
}

// onNewPostgres is onNewServer for the peer.
func onNewPostgres[T any](ctx context.Context, o options, measure func(server) (T, error)) (T, error) {
	return onStarted(ctx, o, measure, func(dir string) (server, func() error, error) {
		postgres, err := harness.ServePostgres(dir, "fsync=on", "synchronous_commit=on", "shared_buffers=1GB",
			"max_wal_size=8GB", "random_page_cost=1.1", fmt.Sprint("max_connections=", o.waiters+o.rerunners+100))
		if err != nil {
			return server{}, nil, err
		}
		return server{Endpoint: postgres.Endpoint}, postgres.Stop, nil
	})
}

func onStarted[T any](ctx context.Context, o options, measure func(server) (T, error),
	start func(dir string) (s server, stop func() error, err error),
) (result T, err error) {
	dir, err := os.MkdirTemp(o.dir, "bench-")
	if err != nil {
		return result, err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()
	s, stop, err := start(dir)
	if err != nil {
		return result, err
	}
	s.opened = new([]*pgx.Conn)
	defer func() {
		for _, conn := range *s.opened {
			_ = conn.Close(ctx)
		}
		err = errors.Join(err, stop())
	}()
	s.conn, err = s.connect(ctx)
	if err != nil {
		return result, err
	}
	return measure(s)
}

// connect opens a connection that lasts as long as the server. It is not for concurrent use.
func (s server) connect(ctx context.Context) (*pgx.Conn, error) {
	conn, err := pgx.Connect(ctx, s.URL())
	if err == nil {
		*s.opened = append(*s.opened, conn)
	}
	return conn, err
}

// load runs an INSERT that takes a first and a last number, for the numbers from 1 to rows.
func (s server) load(ctx context.Context, insert string, rows int) error {
	return s.inBatches(ctx, insert, 1, rows, loadBatch)
}

func (s server) inBatches(ctx context.Context, insert string, first, last, rowsPerCommit int) error {
	for ; first <= last; first += rowsPerCommit {
		if _, err := s.conn.Exec(ctx, insert, first, min(last, first+rowsPerCommit-1)); err != nil {
			return fmt.Errorf("%s: %w", insert, err)
		}
	}
	return nil
}

// settle gives PostgreSQL its statistics, and has it do now the work that a load leaves for later.
func (s server) settle(ctx context.Context) error { return s.exec(ctx, "VACUUM ANALYZE", "CHECKPOINT") }

func (s server) exec(ctx context.Context, statements ...string) error {
	for _, sql := range statements {
		if _, err := s.conn.Exec(ctx, sql); err != nil {
			return fmt.Errorf("%s: %w", sql, err)
		}
	}
	return nil
}

// expect checks a query's single number.
func (s server) expect(ctx context.Context, sql string, want int) error {
	var got int
	if err := s.conn.QueryRow(ctx, sql).Scan(&got); err != nil {
		return fmt.Errorf("%s: %w", sql, err)
	}
	if got != want {
		return fmt.Errorf("%s: got %d, want %d", sql, got, want)
	}
	return nil
}

func (s server) residentMiB(ctx context.Context) (float64, error) {
	out, err := exec.CommandContext(ctx, "ps", "-o", "rss=", "-p", strconv.Itoa(s.eddy.PID())).Output()
	if err != nil {
		return 0, fmt.Errorf("ps: %w", err)
	}
	kib, err := strconv.ParseFloat(strings.TrimSpace(string(out)), 64)
	return kib / 1024, err
}

// peakMiB is the most that Eddy has had resident since it started, as Linux records it.
func (s server) peakMiB() (float64, error) {
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", s.eddy.PID()))
	if err != nil {
		return 0, err
	}
	_, peak, _ := strings.Cut(string(status), "VmHWM:")
	var kib float64
	_, err = fmt.Sscan(peak, &kib)
	return kib / 1024, err
}
