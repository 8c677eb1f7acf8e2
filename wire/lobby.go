package wire

import (
	"cmp"
	"container/list"
	"sync"
	"time"

	"github.com/eddydb/eddy/sql/sqlerr"
)

const (
	// StartupTimeout is how long a client has to log in, and MaxUnauthenticated how many may be at it.
	StartupTimeout, MaxUnauthenticated = time.Minute, 1000
	// loginGrace is how long one of them keeps its place when others are waiting.
	loginGrace = 2 * time.Second
)

var (
	errLoginTimeout = sqlerr.New(sqlerr.QueryCanceled, "canceling authentication due to timeout")
	errDisplaced    = sqlerr.New(sqlerr.TooManyConnections, "too many connections are waiting to log in")
)

// Lobby holds the connections that have yet to log in. When it is full the oldest makes
// way, so silent connections can delay a real client but not shut it out.
type Lobby struct {
	timeout  time.Duration
	capacity int
	// vacancy is signalled when one leaves.
	vacancy chan struct{}

	mu      sync.Mutex
	waiting list.List // of *visitor, the oldest first
}

type visitor struct {
	entered time.Time
	dismiss func(cause error)
}

// NewLobby returns the lobby of one listener.
func NewLobby(options Options) *Lobby {
	return &Lobby{
		timeout: cmp.Or(options.StartupTimeout, StartupTimeout), capacity: cmp.Or(options.MaxUnauthenticated, MaxUnauthenticated),
		vacancy: make(chan struct{}, 1),
	}
}

// Enter waits for a place, which is held until leave is first called. Only one goroutine calls it.
func (l *Lobby) Enter(dismiss func(cause error)) (leave func()) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for l.waiting.Len() >= l.capacity {
		oldest := l.waiting.Front().Value.(*visitor)
		l.mu.Unlock()
		select {
		case <-l.vacancy:
		case <-time.After(time.Until(oldest.entered.Add(loginGrace))):
			oldest.dismiss(errDisplaced)
			<-l.vacancy
		}
		l.mu.Lock()
	}
	v := &visitor{entered: time.Now()}
	place, left := l.waiting.PushBack(v), false
	v.dismiss = func(cause error) {
		l.mu.Lock()
		defer l.mu.Unlock()
		if !left {
			dismiss(cause)
		}
	}
	deadline := time.AfterFunc(l.timeout, func() { v.dismiss(errLoginTimeout) })
	return sync.OnceFunc(func() {
		deadline.Stop()
		l.mu.Lock()
		defer l.mu.Unlock()
		l.waiting.Remove(place)
		left = true
		select {
		case l.vacancy <- struct{}{}:
		default:
		}
	})
}
