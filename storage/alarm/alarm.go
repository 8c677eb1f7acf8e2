package alarm

import (
	"sync"
	"time"

	"github.com/jonboulle/clockwork"
)

// maxSleep bounds a timer, which does not notice the wall clock being set or the
// machine being suspended.
const maxSleep = 10 * time.Second

// Alarm rings once for the earliest time that it has been set to since it last rang.
type Alarm struct {
	clock   clockwork.Clock
	changed chan struct{}
	stop    chan struct{}
	stopped chan struct{}

	mu sync.Mutex
	at time.Time // zero if not set
}

// New returns an Alarm, which may be Set before it is started.
func New(clock clockwork.Clock) *Alarm {
	return &Alarm{clock: clock, changed: make(chan struct{}, 1), stop: make(chan struct{}), stopped: make(chan struct{})}
}

// Start begins to call ring, one call at a time.
func (a *Alarm) Start(ring func(now time.Time)) {
	go func() {
		defer close(a.stopped)
		for {
			now := a.clock.Now()
			at, due := a.take(now)
			if due {
				ring(now)
			}
			if !a.sleep(now, at, due) {
				return
			}
		}
	}()
}

// Stop waits for a ring in progress. No other follows.
func (a *Alarm) Stop() {
	close(a.stop)
	<-a.stopped
}

// Set makes the alarm ring no later than at.
func (a *Alarm) Set(at time.Time) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.at.IsZero() || at.Before(a.at) {
		a.at = at.Round(0) // by the wall clock
		select {
		case a.changed <- struct{}{}:
		default:
		}
	}
}

func (a *Alarm) take(now time.Time) (at time.Time, due bool) {
	a.mu.Lock()
	defer a.mu.Unlock()
	at = a.at
	if !at.IsZero() && !now.Before(at) {
		a.at = time.Time{}
		due = true
	}
	return at, due
}

// sleep waits for at or for a change, and reports false once the alarm is stopped.
func (a *Alarm) sleep(now, at time.Time, rang bool) bool {
	var elapsed <-chan time.Time
	if !at.IsZero() && !rang {
		timer := a.clock.NewTimer(min(at.Sub(now), maxSleep))
		defer timer.Stop()
		if a.clock.Since(now) > time.Millisecond { // the timer started late
			return true
		}
		elapsed = timer.Chan()
	}
	select {
	case <-a.stop:
		return false
	case <-a.changed:
	case <-elapsed:
	}
	return true
}
