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
	// slowRun is how long a slow query may hold up the next.
	slowRun = time.Second
	// MaxOverruns bounds the runs that go on, in each lane, after others have taken their place.
	MaxOverruns = 32
)

// lane is busy queries that take turns on some workers. A worker whose run outlasts
// patience is replaced, so that no query waits long for another. That is about the
// processor and not about the data, so it goes by the real clock.
type lane struct {
	ready    []*query
	work     sync.Cond
	patience time.Duration
	overruns int
}

// startLanes keeps slow queries from taking every core.
func (e *Engine) startLanes() {
	cores := runtime.GOMAXPROCS(0)
	e.quick.patience = QuickRun
	e.slow.patience = slowRun
	for l, workers := range map[*lane]int{&e.quick: cores, &e.slow: max(1, cores/3)} {
		l.work.L = &e.mu
		for range workers {
			e.workers.Go(func() { e.serve(l) })
		}
	}
}

func (e *Engine) enqueue(q *query) {
	l := &e.quick
	if q.overruns >= slowAfter {
		l = &e.slow
	}
	l.ready = append(l.ready, q)
	l.work.Signal()
}

// serve gives a lane's queries one run each, in turn, until another worker replaces it.
func (e *Engine) serve(l *lane) {
	e.mu.Lock()
	defer e.mu.Unlock()
	var running, replaced bool
	overrun := time.AfterFunc(l.patience, func() {
		e.mu.Lock()
		defer e.mu.Unlock()
		if running && !replaced && l.overruns < MaxOverruns {
			replaced = true
			l.overruns = l.overruns + 1
			e.workers.Go(func() { e.serve(l) })
		}
	})
	defer overrun.Stop()
	for e.ctx.Err() == nil && !replaced {
		if len(l.ready) == 0 {
			overrun.Stop()
			l.work.Wait()
			continue
		}
		q := l.ready[0]
		l.ready[0], l.ready = nil, l.ready[1:]
		running = true
		overrun.Reset(l.patience)
		e.turn(q)
		running = false
	}
	if replaced {
		l.overruns--
	}
}
