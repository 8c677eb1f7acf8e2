package wire

import (
	"cmp"
	"container/list"
	"sync"
	"time"

	"github.com/eddydb/eddy/sql/sqlerr"
)

const (
	// StartupTimeout is how long a client has to log in.
	StartupTimeout = time.Minute
	// MaxUnauthenticated is how many clients may be logging in at once.
	MaxUnauthenticated = 1000
	// loginGrace is how long one of them keeps its place when others are waiting.
	loginGrace = 2 * time.Second
)

var (
	errLoginTimeout = sqlerr.New(sqlerr.QueryCanceled, "canceling authentication due to timeout")
	errDisplaced    = sqlerr.New(sqlerr.TooManyConnections, "too many connections are waiting to log in")
)

// PendingLogins holds the connections that have yet to log in. When it is full the oldest makes
// way, so silent connections can delay a real client but not shut it out.
type PendingLogins struct {
	timeout  time.Duration
	capacity int
	// vacancy is signalled when one leaves.
	vacancy chan struct{}

	mu      sync.Mutex
	waiting list.List // of *pendingLogin, the oldest first
}

type pendingLogin struct {
	entered time.Time
	dismiss func(cause error)
}

// NewPendingLogins returns those of one listener.
func NewPendingLogins(options Options) *PendingLogins {
	return &PendingLogins{
		timeout:  cmp.Or(options.StartupTimeout, StartupTimeout),
		capacity: cmp.Or(options.MaxUnauthenticated, MaxUnauthenticated),
		vacancy:  make(chan struct{}, 1),
	}
}

// Enter waits for a place, which is held until leave is first called. Only one goroutine calls it.
// Until then, dismiss is called if the connection takes too long or must make way.
func (p *PendingLogins) Enter(dismiss func(cause error)) (leave func()) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for p.waiting.Len() >= p.capacity {
		oldest := p.waiting.Front().Value.(*pendingLogin)
		p.mu.Unlock()
		select {
		case <-p.vacancy:
		case <-time.After(time.Until(oldest.entered.Add(loginGrace))):
			oldest.dismiss(errDisplaced)
			<-p.vacancy
		}
		p.mu.Lock()
	}
	v := &pendingLogin{entered: time.Now()}
	place := p.waiting.PushBack(v)
	left := false
	v.dismiss = func(cause error) {
		p.mu.Lock()
		defer p.mu.Unlock()
		if !left {
			dismiss(cause)
		}
	}
	deadline := time.AfterFunc(p.timeout, func() { v.dismiss(errLoginTimeout) })
	return sync.OnceFunc(func() {
		deadline.Stop()
		p.mu.Lock()
		defer p.mu.Unlock()
		p.waiting.Remove(place)
		left = true
		select {
		case p.vacancy <- struct{}{}:
		default:
		}
	})
}
