package session

import (
	"strings"
	"sync"
	"time"

	"github.com/eddydb/eddy/wire/session/settings"
)

// MaxShownQuery is how many bytes of a query pg_stat_activity keeps.
const MaxShownQuery = 1023

// activity is what a session shows to others. Keeping it up costs a statement a few
// stores under a mutex that is all but never contended: readers do the rest.
type activity struct {
	mu sync.Mutex
	shown
}

type shown struct {
	// query may hold secrets, and may end inside a character.
	query    string
	active   bool
	status   Status
	wait     waitEvent
	settings *settings.Values

	transactionID                             int64
	transactionStart, queryStart, stateChange time.Time
}

// waitEvent is what a session waits for, if anything.
type waitEvent struct{ kind, name string }

var (
	waitForClient = waitEvent{"Client", "ClientRead"}
	waitInSleep   = waitEvent{"Timeout", "PgSleep"}
	waitInFetch   = waitEvent{"IPC", "SubscriptionFetch"}
)

func (a *activity) read() shown {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.shown
}

// ShowActive tells other sessions that this one has begun to work on a client's query.
func (s *Session) ShowActive(sql string) {
	if len(sql) > MaxShownQuery {
		sql = strings.Clone(sql[:MaxShownQuery]) // which lets go of the rest
	}
	a, now := &s.activity, s.now()
	a.mu.Lock()
	defer a.mu.Unlock()
	a.query, a.active, a.wait, a.queryStart, a.stateChange = sql, true, waitEvent{}, now, now
}

// ShowIdle tells other sessions that this one waits for its client.
func (s *Session) ShowIdle() {
	a, now := &s.activity, s.now()
	a.mu.Lock()
	defer a.mu.Unlock()
	a.active, a.wait, a.stateChange = false, waitForClient, now
	a.follow(s)
}

// showProgress follows a change to the transaction or the settings in the middle of a query.
func (s *Session) showProgress() {
	s.activity.mu.Lock()
	defer s.activity.mu.Unlock()
	s.activity.follow(s)
}

func (a *activity) follow(s *Session) {
	a.status, a.settings, a.transactionStart, a.transactionID = s.Status(), s.settings, time.Time{}, 0
	if a.status == InTransaction {
		a.transactionStart, a.transactionID = s.tx.began, s.tx.id
	}
}

func (s *Session) showWait(wait waitEvent) {
	s.activity.mu.Lock()
	defer s.activity.mu.Unlock()
	s.activity.wait = wait
}

// awaitDiffs is called before a fetch first waits, and its result when the wait is over.
func (s *Session) awaitDiffs() (busy func()) {
	s.showWait(waitInFetch)
	resume := s.client.Idle()
	return func() {
		resume()
		s.showWait(waitEvent{})
	}
}
