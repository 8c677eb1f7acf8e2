package live

import (
	"runtime"
	"sync"
	"time"
)

const (
	// A query is slow once slowAfter runs in a row have taken more than QuickRun.
	QuickRun  = 20 * time.Millisecond
	slowAfter = 2
	// slowTimeSlice is how long a slow query may hold up the next.
	slowTimeSlice = time.Second
	// MaxLongRuns bounds the runs, in each pool, that are left to finish after another worker has taken their place.
	MaxLongRuns = 32
)

// workerPool is some workers and the busy queries that wait for them. A worker whose run outlasts
// timeSlice is replaced, so that no query waits long for another. That is about the
// processor and not about the data, so it goes by the real clock.
type workerPool struct {
	ready     []*query
	work      sync.Cond
	timeSlice time.Duration
	longRuns  int
}

// startWorkers gives slow queries fewer workers, so that they cannot take every core.
func (e *Engine) startWorkers() {
	cores := runtime.GOMAXPROCS(0)
	e.startPool(&e.quick, cores, QuickRun)
	e.startPool(&e.slow, max(1, cores/3), slowTimeSlice)
}

func (e *Engine) startPool(pool *workerPool, workers int, timeSlice time.Duration) {
	pool.timeSlice = timeSlice
	pool.work.L = &e.mu
	for range workers {
		e.workers.Go(func() { e.serve(pool) })
	}
}

func (e *Engine) enqueue(q *query) {
	pool := &e.quick
	if q.slowRuns >= slowAfter {
		pool = &e.slow
	}
	pool.ready = append(pool.ready, q)
	pool.work.Signal()
}

// serve gives a pool's queries one run each, in turn, until another worker replaces it.
func (e *Engine) serve(pool *workerPool) {
	e.mu.Lock()
	defer e.mu.Unlock()
	var running *query
	var replaced bool
	var overrun []*Quota
	timer := time.AfterFunc(pool.timeSlice, func() {
		e.mu.Lock()
		defer e.mu.Unlock()
		if running != nil && !replaced && pool.longRuns < MaxLongRuns {
			replaced = true
			overrun = running.beginLongRun()
			pool.longRuns++
			e.workers.Go(func() { e.serve(pool) })
		}
	})
	defer timer.Stop()
	for e.ctx.Err() == nil && !replaced {
		if len(pool.ready) == 0 {
			timer.Stop()
			pool.work.Wait()
			continue
		}
		q := pool.ready[0]
		pool.ready[0] = nil
		pool.ready = pool.ready[1:]
		if pool == &e.quick && q.mustYield() {
			q.slowRuns = slowAfter
			e.enqueue(q)
			continue
		}
		running = q
		timer.Reset(pool.timeSlice)
		e.runOnce(q)
		running = nil
	}
	if replaced {
		pool.longRuns--
		endLongRun(overrun)
	}
}
