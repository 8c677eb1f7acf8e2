package main

import (
	"context"
	"fmt"
	"time"
)

// drainTarget is in events a second.
const drainTarget = 100_000

// measureDrain times a sink's delivery of the backlog that built up while it was paused.
func measureDrain(ctx context.Context, o options) ([]figure, error) {
	rates := make([]float64, o.rounds)
	for i := range rates {
		var err error
		rates[i], err = onNewServer(ctx, o, func(s server) (float64, error) { return drainRate(ctx, s, o) })
		if err != nil {
			return nil, err
		}
	}
	return []figure{{
		fmt.Sprintf("events/s, backlog of %d, %d a commit", o.events, o.rowsPerCommit), spread(rates),
		fmt.Sprint("at least ", drainTarget), median(rates) >= drainTarget,
	}}, nil
}

func drainRate(ctx context.Context, s server, o options) (float64, error) {
	r := startReceiver()
	defer r.Close()
	if err := s.exec(ctx, createOrders, r.createSink(o), "ALTER SINK feed PAUSE"); err != nil {
		return 0, err
	}
	if err := s.insertOrders(ctx, 1, o.events, o.rowsPerCommit); err != nil {
		return 0, err
	}
	if early := r.events.Load(); early > 0 {
		return 0, fmt.Errorf("the paused sink delivered %d events", early)
	}
	start := time.Now()
	if err := s.exec(ctx, "ALTER SINK feed RESUME"); err != nil {
		return 0, err
	}
	if err := r.await(ctx, o.events); err != nil {
		return 0, err
	}
	rate := float64(o.events) / time.Since(start).Seconds()
	return rate, r.check(o.events)
}
