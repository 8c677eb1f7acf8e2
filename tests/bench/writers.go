package main

import (
	"context"
	"slices"
	"sync/atomic"
	"time"
)

const (
	writerCount = 8
	warmUp      = 500 * time.Millisecond
	// stride is a large prime, so n * stride % size jumps about and meets every value below size in turn.
	stride = 2_654_435_761
)

// writers commit one single-row statement after another, each on its own connection.
type writers struct {
	statements []statement
	// args returns the parameters of the nth write, counted from 1.
	args    func(n int) []any
	commits int
}

// burst is a spell of writing. It has at least one write.
type burst struct {
	start, end time.Time
	writes     []write
}

type write struct {
	n int
	// sent is how long after the burst's start it was about to be sent.
	sent time.Duration
}

// rate is in commits a second.
func (b burst) rate() float64 { return b.rateUntil(len(b.writes), b.end) }

func (b burst) rateUntil(count int, end time.Time) float64 {
	return float64(count) / end.Sub(b.start).Seconds()
}

func (s server) newWriters(ctx context.Context, sql string, args func(n int) []any) (*writers, error) {
	statements, err := s.prepare(ctx, writerCount, sql)
	return &writers{statements: statements, args: args}, err
}

func (w *writers) writeFor(ctx context.Context, duration time.Duration) (burst, error) {
	var begun atomic.Int64
	start, writes := time.Now(), make([][]write, len(w.statements))
	err := each(ctx, len(w.statements), func(ctx context.Context, i int) error {
		for {
			n := w.commits + int(begun.Add(1))
			args := w.args(n)
			writes[i] = append(writes[i], write{n, time.Since(start)})
			if _, err := w.statements[i].run(ctx, args...); err != nil || time.Since(start) >= duration {
				return err
			}
		}
	})
	w.commits += int(begun.Load())
	return burst{start, time.Now(), slices.Concat(writes...)}, err
}

// reader is a client that follows a query's result.
type reader interface {
	// during reads while write runs, and then until it has caught up.
	during(ctx context.Context, write task) error
}

// writeTo is writeFor with a reader following.
func (w *writers) writeTo(ctx context.Context, r reader, duration time.Duration) (b burst, err error) {
	err = r.during(ctx, func(ctx context.Context) (err error) {
		b, err = w.writeFor(ctx, duration)
		return err
	})
	return b, err
}

// spells returns the lengths of a warm-up and of the timed rounds after it.
func (o options) spells() []time.Duration {
	return append([]time.Duration{warmUp}, slices.Repeat([]time.Duration{o.duration}, o.rounds)...)
}
