package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
)

const (
	memorySamples = 100
	// flatMiB is the growth that still counts as flat: one of the store's memtables.
	flatMiB = 32
)

// measureMemory compares resident memory behind a dead receiver with that of the same
// writes with capture off.
func measureMemory(ctx context.Context, o options) ([]figure, error) {
	off, err := onNewServer(ctx, o, func(s server) ([]float64, error) {
		if err := s.exec(ctx, createOrders); err != nil {
			return nil, err
		}
		return sampleWhileWriting(ctx, s, o)
	})
	if err != nil {
		return nil, err
	}
	dead, err := onNewServer(ctx, o, func(s server) ([]float64, error) { return sampleBehindDeadReceiver(ctx, s, o) })
	if err != nil {
		return nil, err
	}
	grown := growth(dead)
	return []figure{
		{measure: fmt.Sprintf("peak MiB in each quarter of %d rows, capture off", o.events), value: quarterPeaks(off)},
		{measure: "the same behind a dead receiver", value: quarterPeaks(dead)},
		{"its growth in the second half", fmt.Sprintf("%.0f MiB", grown), fmt.Sprintf("at most %d MiB", flatMiB), grown <= flatMiB},
	}, nil
}

// sampleBehindDeadReceiver then revives the receiver, to show that the events were kept.
func sampleBehindDeadReceiver(ctx context.Context, s server, o options) ([]float64, error) {
	r := startReceiver()
	defer r.Close()
	r.dead.Store(true)
	if err := s.exec(ctx, createOrders, r.createSink(o)); err != nil {
		return nil, err
	}
	samples, err := sampleWhileWriting(ctx, s, o)
	if err != nil {
		return nil, err
	}
	if r.refused.Load() == 0 {
		return nil, errors.New("the writes ended before the sink had tried to deliver: raise -events")
	}
	r.dead.Store(false)
	if err := r.await(ctx, o.events); err != nil {
		return nil, err
	}
	return samples, r.check(o.events)
}

// sampleWhileWriting returns the resident MiB after each equal share of the rows.
func sampleWhileWriting(ctx context.Context, s server, o options) (samples []float64, err error) {
	samples = make([]float64, memorySamples)
	for i := range samples {
		if err := s.insertOrders(ctx, o.events*i/memorySamples+1, o.events*(i+1)/memorySamples, o.rowsPerCommit); err != nil {
			return nil, err
		}
		samples[i], err = s.residentMiB(ctx)
		if err != nil {
			return nil, err
		}
	}
	return samples, s.expect(ctx, "SELECT count(*) FROM orders", o.events)
}

// growth is how far the second half raises the peak of the first, in which buffers fill.
func growth(samples []float64) float64 {
	return slices.Max(samples) - slices.Max(samples[:len(samples)/2])
}

func quarterPeaks(samples []float64) string {
	var peaks []string
	for quarter := range slices.Chunk(samples, len(samples)/4) {
		peaks = append(peaks, fmt.Sprintf("%.0f", slices.Max(quarter)))
	}
	return strings.Join(peaks, ", ")
}
