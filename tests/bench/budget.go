package main

import (
	"context"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"
)

const (
	budgetMemory      = "256MB"
	budgetTarget      = 512 // MiB
	budgetConnections = 16
	// shuffler is a prime above any number of rows, so that multiplying by it permutes them.
	shuffler = 1_000_000_007
)

// budgetQuery joins each row to one other without an index, makes a group of each pair, and sorts the groups.
const budgetQuery = `SELECT b.triple, count(*), max(a.id) FROM pairs a JOIN pairs b ON b.triple = 3 * a.partner
	GROUP BY b.triple ORDER BY max(a.id) DESC`

// budgetRun is what one part of the workload took, on a server of its own.
type budgetRun struct {
	elapsed time.Duration
	peakMiB float64
}

// measureBudget gives the server work that is far larger than its memory.
func measureBudget(ctx context.Context, o options) ([]figure, error) {
	o.memory = budgetMemory
	queries, err := onNewServer(ctx, o, func(s server) (budgetRun, error) { return runLargeQueries(ctx, s, o.budgetRows) })
	if err != nil {
		return nil, err
	}
	transaction, err := onNewServer(ctx, o, func(s server) (budgetRun, error) { return runLargeTransaction(ctx, s, o.budgetRows) })
	if err != nil {
		return nil, err
	}
	return append(queries.figures("16 queries"), transaction.figures("one captured transaction")...), nil
}

func (r budgetRun) figures(name string) []figure {
	return []figure{
		{measure: name + ", seconds", value: fmt.Sprintf("%.1f", r.elapsed.Seconds())},
		{name + ", peak resident MiB", fmt.Sprintf("%.0f", r.peakMiB), fmt.Sprint("under ", budgetTarget), r.peakMiB < budgetTarget},
	}
}

func runLargeQueries(ctx context.Context, s server, rows int) (run budgetRun, err error) {
	if err := s.exec(ctx, "CREATE TABLE pairs (id bigint PRIMARY KEY, partner bigint, triple bigint)"); err != nil {
		return run, err
	}
	partner := fmt.Sprintf("n * %d %% %d + 1", shuffler, rows)
	insert := "INSERT INTO pairs SELECT n, " + partner + ", 3 * n FROM generate_series($1::bigint, $2::bigint) n"
	if err := s.load(ctx, insert, rows); err != nil {
		return run, err
	}
	conns := make([]*pgx.Conn, budgetConnections)
	for i := range conns {
		conns[i], err = s.connect(ctx)
		if err != nil {
			return run, err
		}
	}
	start := time.Now()
	err = each(ctx, len(conns), func(ctx context.Context, i int) error { return checkBudgetQuery(ctx, conns[i], int64(rows)) })
	if err != nil {
		return run, err
	}
	run.elapsed = time.Since(start)
	run.peakMiB, err = s.peakMiB()
	return run, err
}

// checkBudgetQuery checks every row, and their order.
func checkBudgetQuery(ctx context.Context, conn *pgx.Conn, rows int64) error {
	result, _ := conn.Query(ctx, budgetQuery) // ForEachRow returns the error
	var got [3]int64
	id := rows
	_, err := pgx.ForEachRow(result, []any{&got[0], &got[1], &got[2]}, func() error {
		want := [3]int64{3 * (id*shuffler%rows + 1), 1, id}
		if got != want {
			return fmt.Errorf("got the row %v, want %v", got, want)
		}
		id--
		return nil
	})
	if err == nil && id != 0 {
		return fmt.Errorf("%d rows are missing", id)
	}
	return err
}

func runLargeTransaction(ctx context.Context, s server, rows int) (run budgetRun, err error) {
	if err := s.exec(ctx, createOrders, "ENABLE CDC"); err != nil {
		return run, err
	}
	start := time.Now()
	if err := s.insertOrders(ctx, 1, rows, rows); err != nil {
		return run, err
	}
	run.elapsed = time.Since(start)
	if err := checkLog(ctx, s, true, rows); err != nil {
		return run, err
	}
	run.peakMiB, err = s.peakMiB()
	return run, err
}
