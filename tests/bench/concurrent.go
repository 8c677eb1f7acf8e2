package main

import (
	"context"
	"sync"
	"sync/atomic"
)

// task is work that ends early if its context does.
type task = func(context.Context) error

// together runs the tasks at once. The first error cancels the rest, and is returned.
func together(ctx context.Context, tasks ...task) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	var running sync.WaitGroup
	for _, t := range tasks {
		running.Go(func() {
			if err := t(ctx); err != nil {
				cancel(err)
			}
		})
	}
	running.Wait()
	return context.Cause(ctx)
}

// each runs do for all the indexes below n, together.
func each(ctx context.Context, n int, do func(ctx context.Context, i int) error) error {
	tasks := make([]task, n)
	for i := range tasks {
		tasks[i] = func(ctx context.Context) error { return do(ctx, i) }
	}
	return together(ctx, tasks...)
}

// alongside runs write and read together, and lets read ask whether write has ended.
func alongside(ctx context.Context, write task, read func(ctx context.Context, written func() bool) error) error {
	var written atomic.Bool
	return together(ctx,
		func(ctx context.Context) error {
			defer written.Store(true)
			return write(ctx)
		},
		func(ctx context.Context) error { return read(ctx, written.Load) })
}
