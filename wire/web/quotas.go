package web

import (
	"cmp"
	"sync"
	"time"

	"github.com/docker/go-units"
	"github.com/jonboulle/clockwork"
	"golang.org/x/time/rate"

	"github.com/eddydb/eddy/engine"
	"github.com/eddydb/eddy/sql/memory"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/subscriptions/live"
)

// Quotas bound each holder of JSON Web Tokens, over all its connections to one node. A zero stands for that of DefaultQuotas.
type Quotas struct {
	Connections, Subscriptions int
	// Memory bounds, in bytes, its subscriptions and, apart from those, its calls in progress.
	Memory int64
	// Calls is a rate, in a second.
	Calls int
	// StatementTime bounds each call, and each run of a live query.
	StatementTime time.Duration
	// AllConnections bounds those of all holders together.
	AllConnections int
}

// DefaultQuotas returns those of a server without flags.
func DefaultQuotas() Quotas {
	return Quotas{Connections: 20, Subscriptions: 100, Memory: 64 << 20, Calls: 50, StatementTime: 5 * time.Second, AllConnections: 25_000}
}

func (q Quotas) withDefaults() Quotas {
	usual := DefaultQuotas()
	return Quotas{
		Connections:    cmp.Or(q.Connections, usual.Connections),
		Subscriptions:  cmp.Or(q.Subscriptions, usual.Subscriptions),
		Memory:         cmp.Or(q.Memory, usual.Memory),
		Calls:          cmp.Or(q.Calls, usual.Calls),
		StatementTime:  cmp.Or(q.StatementTime, usual.StatementTime),
		AllConnections: cmp.Or(q.AllConnections, usual.AllConnections),
	}
}

func errQuota(flag, format string, args ...any) error {
	return sqlerr.New(sqlerr.ConfigurationLimitExceeded, format, args...).WithHint("The limit follows from %s.", flag)
}

// minUsersToSweep is how many users are kept before the idle ones are first looked for.
const minUsersToSweep = 1024

// users keeps account of the holders of tokens.
type users struct {
	quotas      Quotas
	budget      *memory.Pool
	clock       clockwork.Clock
	errTooLarge error

	// mu also guards the counts of each user.
	mu          sync.Mutex
	byName      map[string]*user
	connections int
	// sweepAt is the number of users at which the idle ones are forgotten.
	sweepAt int
}

// user is one holder's account. The methods of a nil one refuse nothing, which is for every other login.
type user struct {
	all      *users
	sessions engine.Quota
	queries  live.Quota
	// calls limits those, and starts the logins, subscriptions and refreshes.
	calls, starts *rate.Limiter

	connections, subscriptions int
	// busyUntil is when its statements so far would end, had they run one after another.
	busyUntil time.Time
}

func newUsers(quotas Quotas, budget *memory.Pool, clock clockwork.Clock) *users {
	all := &users{quotas: quotas.withDefaults(), budget: budget, clock: clock, byName: map[string]*user{}, sweepAt: minUsersToSweep}
	all.errTooLarge = errQuota("--user-memory", "a user may hold at most %s of memory", units.BytesSize(float64(all.quotas.Memory)))
	return all
}

// connect counts a connection, until the user's disconnect.
func (all *users) connect(name string) (*user, error) {
	all.mu.Lock()
	defer all.mu.Unlock()
	if all.connections >= all.quotas.AllConnections {
		return nil, sqlerr.New(sqlerr.TooManyConnections, "sorry, too many clients already").WithHint("The limit is --jwt-connections.")
	}
	u := all.byName[name]
	if u == nil {
		all.sweep()
		u = all.newUser()
		all.byName[name] = u
	}
	if u.connections >= all.quotas.Connections {
		return nil, errQuota("--user-connections", "a user may have at most %d connections", all.quotas.Connections)
	}
	u.connections++
	all.connections++
	return u, nil
}

func (all *users) newUser() *user {
	q := all.quotas
	u := &user{
		all:      all,
		sessions: engine.Quota{StatementTime: q.StatementTime, Memory: all.budget.QuotaChild(q.Memory, all.errTooLarge)},
		calls:    rate.NewLimiter(rate.Limit(q.Calls), 2*q.Calls),
		starts:   rate.NewLimiter(rate.Limit(q.Calls), 2*(q.Connections+q.Subscriptions)), // enough to start everything twice
	}
	u.queries = live.Quota{MaxBytes: int(q.Memory), TooLarge: all.errTooLarge, Spend: u.spend}
	return u
}

// sweep forgets the users whose accounts are as new. One that has only disconnected would otherwise start with a clean slate.
func (all *users) sweep() {
	if len(all.byName) < all.sweepAt {
		return
	}
	now := all.clock.Now()
	isFull := func(bucket *rate.Limiter) bool { return bucket.TokensAt(now) >= float64(bucket.Burst()) }
	for name, u := range all.byName {
		if u.connections == 0 && !u.busyUntil.After(now) && isFull(u.calls) && isFull(u.starts) {
			delete(all.byName, name)
		}
	}
	all.sweepAt = max(minUsersToSweep, 2*len(all.byName))
}

func (u *user) disconnect() {
	if u == nil {
		return
	}
	u.all.mu.Lock()
	defer u.all.mu.Unlock()
	u.connections--
	u.all.connections--
}

// admitStarts counts some logins, subscriptions or refreshes.
func (u *user) admitStarts(count int) error {
	if u == nil || u.starts.AllowN(u.all.clock.Now(), count) {
		return nil
	}
	return errQuota("--user-calls", "a user may log in, subscribe and refresh at most %d times a second", u.all.quotas.Calls)
}

func (u *user) admitCall() error {
	if u == nil {
		return nil
	}
	if !u.calls.AllowN(u.all.clock.Now(), 1) {
		return errQuota("--user-calls", "a user may make at most %d calls a second", u.all.quotas.Calls)
	}
	return u.spend(0)
}

// admitSubscription counts one, until releaseSubscription.
func (u *user) admitSubscription() error {
	if u == nil {
		return nil
	}
	if err := cmp.Or(u.admitStarts(1), u.spend(0)); err != nil {
		return err
	}
	u.all.mu.Lock()
	defer u.all.mu.Unlock()
	if u.subscriptions >= u.all.quotas.Subscriptions {
		return errQuota("--user-subscriptions", "a user may have at most %d subscriptions", u.all.quotas.Subscriptions)
	}
	u.subscriptions++
	return nil
}

func (u *user) releaseSubscription() {
	if u == nil {
		return
	}
	u.all.mu.Lock()
	defer u.all.mu.Unlock()
	u.subscriptions--
}

// spend counts the time of a statement that has just ended. It fails while the user is more than two
// of the longest statements ahead of running one at a time, so in the long run a user has at most one core.
func (u *user) spend(took time.Duration) error {
	if u == nil {
		return nil
	}
	u.all.mu.Lock()
	defer u.all.mu.Unlock()
	now := u.all.clock.Now()
	if began := now.Add(-took); began.After(u.busyUntil) {
		u.busyUntil = began
	}
	u.busyUntil = u.busyUntil.Add(took)
	if u.busyUntil.Sub(now) > 2*u.all.quotas.StatementTime {
		return errQuota("--user-statement-time", "the user's statements have taken more than their share of time")
	}
	return nil
}
