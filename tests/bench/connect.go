package main

import (
	"context"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
)

// connectsPerRound is how many connections each server gets in one turn.
const connectsPerRound = 200

// measureConnect times a new connection's first query, on the two servers in turn.
func measureConnect(ctx context.Context, o options) ([]figure, error) {
	return onPair(ctx, o, func(p pair) ([]figure, error) {
		times, err := p.inTurns(1+o.rounds, func(s server) (float64, error) { return connectTime(ctx, s) })
		if err != nil {
			return nil, err
		}
		ours, theirs := times[0][1:], times[1][1:] // the first round warms up
		ratio := median(ours) / median(theirs)
		return []figure{
			{measure: "µs to connect and SELECT 1", value: spread(ours)},
			{measure: "the same, PostgreSQL", value: spread(theirs)},
			{"as a share of PostgreSQL's time", fmt.Sprintf("%.1f%%", 100*ratio), "at most 100%", ratio <= 1},
		}, nil
	})
}

// connectTime returns the median microseconds of one round.
func connectTime(ctx context.Context, s server) (float64, error) {
	config, err := pgconn.ParseConfig(s.URL())
	if err != nil {
		return 0, err
	}
	times := make([]float64, connectsPerRound)
	for i := range times {
		began := time.Now()
		conn, err := pgconn.ConnectConfig(ctx, config)
		if err != nil {
			return 0, err
		}
		results, err := conn.Exec(ctx, "SELECT 1").ReadAll()
		times[i] = 1000 * milliseconds(time.Since(began))
		_ = conn.Close(ctx)
		if err != nil {
			return 0, err
		}
		if got := fmt.Sprintf("%s", results[0].Rows); got != "[[1]]" {
			return 0, fmt.Errorf("SELECT 1 gave %s", got)
		}
	}
	return median(times), nil
}
