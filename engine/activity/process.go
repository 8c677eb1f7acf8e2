package activity

import (
	"crypto/tls"
	"net/netip"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/eddydb/eddy/engine/settings"
	"github.com/eddydb/eddy/sql/functions"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/storage"
	"github.com/eddydb/eddy/storage/lock"
)

// MaxShownQuery is how many bytes of a query pg_stat_activity keeps.
const MaxShownQuery = 1023

// Protocol is how a client is connected.
type Protocol string

// The protocols.
const (
	Postgres    Protocol = "postgres"
	EventStream Protocol = "sse"
	WebSocket   Protocol = "websocket"
	// Call is one request for a function's call.
	Call Protocol = "call"
	// Console is one request of the console's for a listing.
	Console Protocol = "console"
)

// Connection is where a session's client is.
type Connection struct {
	Protocol Protocol
	Address  netip.AddrPort
	// ServerAddress is the end that the client has connected to.
	ServerAddress netip.AddrPort
	// TLS is nil for a connection that is not encrypted.
	TLS *tls.ConnectionState
	// Terminate has the connection end soon, with a cause or, for nil, as an administrator's doing.
	Terminate func(cause error)
}

// Process is a session as others see it. Its exported fields do not change once it is registered.
type Process struct {
	Connection
	// ID is 0 for a session that is not registered, such as a task's.
	ID       int32
	Database schema.ID
	// Role is the one that logged in.
	Role schema.ID
	// Uncounted is set if the protocol limits such connections itself, so that they leave MaxConnections to the others.
	Uncounted bool
	// Interrupt fails the statement that is running, if any.
	Interrupt func(cause error)
	// LockOwner stands for the session in the lock manager.
	LockOwner *lock.Owner

	began  time.Time
	counts *counts // those of its database
	// ended is closed once the session has given up all that it held.
	ended chan struct{}
	// lastWrite is the leader term in which the session last wrote, in a cluster.
	lastWrite atomic.Pointer[storage.LeaderTerm]

	// Keeping the status costs a statement a few stores under a mutex that is all but never contended: readers do the rest.
	mu     sync.Mutex
	status status
}

type status struct {
	Progress
	// query may hold secrets, and may end inside a character.
	query                   string
	active                  bool
	wait                    WaitEvent
	queryStart, stateChange time.Time
}

// Progress is the state of a session's transaction and settings.
type Progress struct {
	Settings *settings.Values
	// TransactionStart is zero outside a transaction, and in one that has Failed.
	TransactionStart time.Time
	TransactionID    int64
	Failed           bool
}

// WaitEvent is what a session waits for, in PostgreSQL's words. The zero value is for nothing.
type WaitEvent struct{ kind, name string }

// The wait events.
var (
	WaitInSleep         = WaitEvent{"Timeout", "PgSleep"}
	WaitInFetch         = WaitEvent{"IPC", "SubscriptionFetch"}
	WaitForAdvisoryLock = WaitEvent{"Lock", "advisory"}

	waitForClient   = WaitEvent{"Client", "ClientRead"}
	waitForRelation = WaitEvent{"Lock", "relation"}
	waitForWriter   = WaitEvent{"Lock", "transactionid"}
)

// ShowActive says that the session has begun to work on a client's query.
func (p *Process) ShowActive(sql string, now time.Time) {
	if len(sql) > MaxShownQuery {
		sql = strings.Clone(sql[:MaxShownQuery]) // which lets go of the rest
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.status = status{Progress: p.status.Progress, query: sql, active: true, queryStart: now, stateChange: now}
}

// ShowIdle says that the session waits for its client.
func (p *Process) ShowIdle(progress Progress, now time.Time) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.status.Progress = progress
	p.status.active = false
	p.status.wait = waitForClient
	p.status.stateChange = now
}

// ShowProgress follows a change to the transaction or the settings in the middle of a query.
func (p *Process) ShowProgress(progress Progress) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.status.Progress = progress
}

// ShowWait says what the session waits for, until EndWait is called.
func (p *Process) ShowWait(wait WaitEvent) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.status.wait = wait
}

// EndWait follows ShowWait.
func (p *Process) EndWait() { p.ShowWait(WaitEvent{}) }

func (p *Process) readStatus() status {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.status
}

// NoteWrite records that the session relies on this node's being the leader in a term.
func (p *Process) NoteWrite(term *storage.LeaderTerm) { p.lastWrite.Store(term) }

// OutlivesLeader reports whether the term in which the session last wrote is over.
func (p *Process) OutlivesLeader() bool {
	term := p.lastWrite.Load()
	return term != nil && term.Over()
}

// isOpenTo reports whether a statement may see where the connection is from and what it does.
func (p *Process) isOpenTo(reader *functions.Context) bool {
	if reader.SharesRole() {
		return reader.Session != nil && reader.Session.ProcessID() == p.ID
	}
	return reader.Rights.ActsAs(p.Role) || reader.Rights.ActsAs(schema.ReadAllStats)
}
