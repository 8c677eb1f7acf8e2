package web

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"github.com/jonboulle/clockwork"

	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
	"github.com/eddydb/eddy/storage"
	"github.com/eddydb/eddy/subscriptions/live"
)

// admissions ends each connection as soon as the login that it made would be refused. A connection
// is reviewed at each change of the catalog, at a logout, and when its token or password is due to expire.
type admissions struct {
	store  *storage.Store
	clock  clockwork.Clock
	tokens *tokens

	mu   sync.Mutex
	open map[*admission]struct{}
}

// admission is the login of one open connection.
type admission struct {
	// who is replaced by a refresh.
	who      atomic.Pointer[identity]
	all      *admissions
	database schema.ID
	// usedSQL is set once a token's holder has sent SQL or followed a table.
	usedSQL atomic.Bool
	// since is a commit that is no older than the login. Earlier ones may still be notified, and do not count.
	since  int64
	end    func(cause error)
	expiry clockwork.Timer
}

// admit watches over a socket's login until the socket ends.
func (all *admissions) admit(socket *socket, who identity, database schema.ID) error {
	a := &admission{all: all, database: database, since: all.store.Seq(), end: socket.terminate}
	a.who.Store(&who)
	socket.admission = a
	all.mu.Lock()
	defer all.mu.Unlock()
	all.open[a] = struct{}{}
	a.expiry = all.clock.AfterFunc(TokenLifetime, func() { all.reviewOne(a) })
	context.AfterFunc(socket.ctx, func() { all.forget(a) })
	a.review(all.store.Catalog())
	return context.Cause(socket.ctx)
}

func (all *admissions) forget(a *admission) {
	all.mu.Lock()
	defer all.mu.Unlock()
	delete(all.open, a)
	a.expiry.Stop()
}

func (all *admissions) reviewOne(a *admission) {
	all.mu.Lock()
	defer all.mu.Unlock()
	if _, open := all.open[a]; open {
		a.review(all.store.Catalog())
	}
}

// reviewRole reviews the connections of one role.
func (all *admissions) reviewRole(role schema.ID) {
	all.mu.Lock()
	defer all.mu.Unlock()
	for a := range all.open {
		if a.who.Load().Role == role {
			a.review(all.store.Catalog())
		}
	}
}

// Notify implements storage.Listener for the catalog, on every node of a cluster.
func (all *admissions) Notify(commit *storage.Commit) {
	all.mu.Lock()
	defer all.mu.Unlock()
	for a := range all.open {
		if commit.Seq > a.since {
			a.review(commit.Catalog)
		}
	}
}

// review ends the connection, or sets the time of its next review. The caller holds the mutex.
func (a *admission) review(catalog *schema.Catalog) {
	now := a.all.clock.Now()
	if err := a.check(catalog, now); err != nil {
		a.end(err)
		return
	}
	a.expiry.Reset(a.who.Load().timeLeft(catalog, now))
}

// renew has the connection go by another login.
func (a *admission) renew(who identity) {
	a.usedSQL.Store(false) // its subscriptions are defined again
	a.who.Store(&who)
	a.all.reviewOne(a)
}

// admitSQL refuses a token's holder who may use only the functions of the schema api.
func (a *admission) admitSQL() error {
	who := a.who.Load()
	if who.jwt == nil {
		return nil
	}
	if err := checkMaySendSQL(a.all.store.Catalog(), who.Role); err != nil {
		return err
	}
	a.usedSQL.Store(true)
	return nil
}

// confirm checks the login as of now, and ends the connection if it returns an error.
func (a *admission) confirm() error {
	err := a.check(a.all.store.Catalog(), a.all.clock.Now())
	if err != nil {
		a.end(err)
	}
	return err
}

func (a *admission) check(catalog *schema.Catalog, now time.Time) error {
	who := a.who.Load()
	if who.token != nil {
		if err := a.all.tokens.check(*who.token, now); err != nil {
			return err
		}
	}
	if err := who.check(catalog, now); err != nil {
		return err
	}
	if a.usedSQL.Load() {
		if err := checkMaySendSQL(catalog, who.Role); err != nil {
			return err
		}
	}
	database := catalog.Object(a.database) // if it has been dropped, its sessions are ended for that
	if database != nil && catalog.RightsOf(who.Role, a.database).Require(database, schema.Connect) != nil {
		return sqlerr.Denied("permission denied for database \"%s\"", database.Head().Name.Name).
			WithDetail("User does not have CONNECT privilege.")
	}
	return nil
}

// admittedWriter checks the login before each message. Listeners hear of a commit only after it can be
// read, so without that a client could be sent what was committed after it had been locked out.
type admittedWriter struct {
	writer
	admission *admission
}

func (o admittedWriter) Diffs(diffs []live.Diff, seq int64) error {
	if err := o.admission.confirm(); err != nil {
		return err
	}
	return o.writer.Diffs(diffs, seq)
}

func (o admittedWriter) Events(id int64, rows [][]types.Value) error {
	if err := o.admission.confirm(); err != nil {
		return err
	}
	return o.writer.Events(id, rows)
}

func (o admittedWriter) Ended(id int64, cause error) error {
	if err := o.admission.confirm(); err != nil {
		return err
	}
	return o.writer.Ended(id, cause)
}
