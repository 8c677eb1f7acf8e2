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

// server is a running eddy and a connection to it.
type server struct {
	*harness.Program
	conn *pgx.Conn
}

// onNewServer measures on a server of its own, whose folder is then removed.
func onNewServer[T any](ctx context.Context, o options, measure func(server) (T, error)) (result T, err error) {
	dir, err := os.MkdirTemp(o.dir, "bench-")
	if err != nil {
		return result, err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()
	program, err := harness.Serve(o.binary, dir)
	if err != nil {
		return result, err
	}
	defer func() { err = errors.Join(err, program.Stop()) }()
	conn, err := pgx.Connect(ctx, program.URL())
	if err != nil {
		return result, err
	}
	defer conn.Close(ctx)
	return measure(server{program, conn})
}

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
	} else if got != want {
		return fmt.Errorf("%s: got %d, want %d", sql, got, want)
	}
	return nil
}

func (s server) residentMiB(ctx context.Context) (float64, error) {
	out, err := exec.CommandContext(ctx, "ps", "-o", "rss=", "-p", strconv.Itoa(s.PID())).Output()
	if err != nil {
		return 0, fmt.Errorf("ps: %w", err)
	}
	kib, err := strconv.ParseFloat(strings.TrimSpace(string(out)), 64)
	return kib / 1024, err
}
