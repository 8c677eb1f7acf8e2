package main

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/eddydb/eddy/sql/schema"
)

const (
	captureWriters = 8
	captureTarget  = 0.85
	warmUp         = 500 * time.Millisecond
)

// measureCapture compares the rates of single-row commits with capture on and off.
func measureCapture(ctx context.Context, o options) ([]figure, error) {
	rates := map[bool][]float64{}
	for round := range o.rounds {
		for _, captured := range []bool{round%2 == 1, round%2 == 0} { // so that neither always goes first
			rate, err := onNewServer(ctx, o, func(s server) (float64, error) { return commitRate(ctx, s, captured, o.duration) })
			if err != nil {
				return nil, err
			}
			rates[captured] = append(rates[captured], rate)
		}
	}
	ratio := median(rates[true]) / median(rates[false])
	return []figure{
		{measure: "commits/s, capture off", value: spread(rates[false])},
		{measure: "commits/s, capture on", value: spread(rates[true])},
		{"on as a share of off", fmt.Sprintf("%.1f%%", 100*ratio), fmt.Sprintf("at least %.0f%%", 100*captureTarget), ratio >= captureTarget},
	}, nil
}

func commitRate(ctx context.Context, s server, captured bool, duration time.Duration) (float64, error) {
	setup := []string{createOrders}
	if captured {
		setup = append(setup, "ENABLE CDC")
	}
	if err := s.exec(ctx, setup...); err != nil {
		return 0, err
	}
	conns := make([]*pgx.Conn, captureWriters)
	for i := range conns {
		conn, err := pgx.Connect(ctx, s.URL())
		if err != nil {
			return 0, err
		}
		defer conn.Close(ctx)
		conns[i] = conn
	}
	var lastID atomic.Int64
	if err := insertFor(ctx, conns, &lastID, warmUp); err != nil {
		return 0, err
	}
	warm, start := lastID.Load(), time.Now()
	if err := insertFor(ctx, conns, &lastID, duration); err != nil {
		return 0, err
	}
	rate := float64(lastID.Load()-warm) / time.Since(start).Seconds()
	return rate, checkLog(ctx, s, captured, int(lastID.Load()))
}

// insertFor has each connection commit one order after another.
func insertFor(ctx context.Context, conns []*pgx.Conn, lastID *atomic.Int64, duration time.Duration) error {
	end, errs := time.Now().Add(duration), make([]error, len(conns))
	var writers sync.WaitGroup
	for i, conn := range conns {
		writers.Go(func() {
			for errs[i] == nil && time.Now().Before(end) {
				row := orderOf(int(lastID.Add(1)))
				_, errs[i] = conn.Exec(ctx, "INSERT INTO orders VALUES ($1, $2, $3, $4)", row.ID, row.Customer, row.Status, row.Note)
			}
		})
	}
	writers.Wait()
	return errors.Join(errs...)
}

// checkLog checks that each commit left a row and, if captured, an event, and that the
// events which the log must still hold each match a different row.
func checkLog(ctx context.Context, s server, captured bool, commits int) error {
	events := 0
	if captured {
		events = commits
	}
	kept := min(events, int(schema.DefaultRetention.Capacity))
	return errors.Join(
		s.expect(ctx, "SELECT count(*) FROM orders", commits),
		s.expect(ctx, "SELECT coalesce(eddy.cdc_latest_seq(), 0)", events),
		s.expect(ctx, fmt.Sprintf(`SELECT count(DISTINCT o.id) FROM eddy.changes c JOIN orders o ON o.id = (c.new_row->>'id')::bigint
			WHERE c.seq > %d AND c.op = 'insert' AND c.new_row->>'note' = o.note`, events-kept), kept),
	)
}
