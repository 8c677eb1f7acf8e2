package main

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/eddydb/eddy/sql/schema"
)

const captureTarget = 0.85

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
		share("on as a share of off", ratio, captureTarget),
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
	w, err := s.newWriters(ctx, insertOrder, func(n int) []any { return orderOf(n).values() })
	if err != nil {
		return 0, err
	}
	if _, err := w.writeFor(ctx, warmUp); err != nil {
		return 0, err
	}
	b, err := w.writeFor(ctx, duration)
	if err != nil {
		return 0, err
	}
	return b.rate(), checkLog(ctx, s, captured, w.commits)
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
