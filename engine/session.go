package engine

import (
	"context"
	"runtime/debug"
	"sync"
	"time"

	"github.com/eddydb/eddy/engine/activity"
	"github.com/eddydb/eddy/engine/advisory"
	"github.com/eddydb/eddy/engine/listen"
	"github.com/eddydb/eddy/engine/portal"
	"github.com/eddydb/eddy/engine/prepared"
	"github.com/eddydb/eddy/engine/publications"
	"github.com/eddydb/eddy/engine/routine"
	"github.com/eddydb/eddy/engine/sequences"
	"github.com/eddydb/eddy/engine/settings"
	"github.com/eddydb/eddy/engine/temporary"
	"github.com/eddydb/eddy/engine/txn"
	"github.com/eddydb/eddy/executor/spill"
	"github.com/eddydb/eddy/planner"
	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/sql/functions"
	"github.com/eddydb/eddy/sql/memory"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/storage"
	"github.com/eddydb/eddy/storage/lock"
	"github.com/eddydb/eddy/subscriptions/channels"
	"github.com/eddydb/eddy/subscriptions/live"
)

// Login is what a client says of itself.
type Login struct {
	activity.Connection
	// Role has been authenticated.
	Role     schema.ID
	Database string
	Settings map[string]string
	// Claims, unless it is empty, is the JSON of a token's. No statement can then change them, or the role.
	Claims string
	// Quota is nil but for a token's holder.
	Quota *Quota
}

// Quota bounds a session whatever its settings say. Whoever gives one also limits the number of such sessions.
type Quota struct {
	StatementTime time.Duration
	// Memory is a part of the server's budget, which the user's sessions share.
	Memory *memory.Pool
}

// Session is one client's state.
type Session struct {
	// Statements and Portals may be read and closed directly. Prepare and Bind add to them.
	Statements prepared.Set
	Portals    portal.Set

	engine    *Engine
	client    Client
	memory    *memory.Pool
	quota     *Quota // may be nil
	process   activity.Process
	settings  *settings.State
	txn       txn.Manager
	lockOwner lock.Owner
	locks     advisory.Locks
	sequences sequences.History
	listener  listen.Listener
	temporary temporary.Schema
	random    functions.Random
	// publicationNames speeds up a series of DROP PUBLICATION.
	publicationNames publications.NameIndex
	// query is what the client has sent to be run, or a task's SQL. It is empty while the session is idle.
	query string
	// nesting counts the calls of RunNested that are in progress.
	nesting int
	// running has the statements that the executor is running, one inside another. Those in portals are left out.
	running      []*frame
	routines     *routine.Runtime
	routineCalls routineCalls

	// These are methods that the planner calls, bound once and not for each statement.
	findPrepared func(name string) (planner.Prepared, error)
	checkSetting func(plan.Assignment) (name, value string, err error)

	parent context.Context
	mu     sync.Mutex
	ctx    context.Context // lasts until an Interrupt
	cancel context.CancelCauseFunc
}

// Open starts a session, whose statements are cancelled when ctx is.
func (e *Engine) Open(ctx context.Context, login Login, client Client) (*Session, error) {
	s, user, err := e.newSession(ctx, login.Role, client)
	if err != nil {
		return nil, err
	}
	s.process.Connection = login.Connection
	if login.Quota != nil {
		s.quota = login.Quota
		s.memory = login.Quota.Memory
		s.process.Uncounted = true
	}
	if err := e.Processes.Add(&s.process, login.Database); err != nil {
		s.cancel(err)
		return nil, err
	}
	s.start(user, 0)
	if login.Claims != "" {
		err = s.settings.LockIdentity(login.Claims)
	}
	if err == nil {
		err = s.setAtLogin(login.Settings)
	}
	if err != nil {
		s.Close()
		return nil, err
	}
	s.ShowIdle()
	return s, nil
}

// newSession returns a session that has yet to get its database, and then to start.
func (e *Engine) newSession(ctx context.Context, role schema.ID, client Client) (*Session, *schema.Role, error) {
	user := e.Store.Catalog().RoleByID(role)
	if user == nil {
		return nil, nil, sqlerr.New(sqlerr.InvalidAuthorization, "role with OID %d does not exist", role)
	}
	s := &Session{engine: e, client: client, parent: ctx, memory: e.Memory.Child("a connection", memory.NoLimit)}
	s.ctx, s.cancel = context.WithCancelCause(ctx)
	s.process.Role = role
	s.process.Interrupt = s.Interrupt
	s.process.LockOwner = &s.lockOwner
	return s, user, nil
}

// start puts the session's parts together.
func (s *Session) start(user *schema.Role, scheduledBy schema.ID) {
	e := s.engine
	database := s.process.Database
	owner := settings.Owner{Database: database, User: user, ScheduledBy: scheduledBy, Catalog: s.latestCatalog}
	var warnings []*sqlerr.Error
	s.settings, warnings = settings.NewState(e.Defaults, owner)
	for _, warning := range warnings {
		s.warn(warning)
	}
	s.txn = txn.Manager{
		Store:        e.Store,
		Clock:        e.Clock,
		LockOwner:    &s.lockOwner,
		Settings:     s.settings,
		Portals:      &s.Portals,
		Locks:        &s.locks,
		BeforeCommit: s.beforeCommit,
		Warn:         s.warn,
		Count:        s.process.CountTransaction,
	}
	s.Portals.Space = spill.Space{Memory: s.memory, Disk: e.Store}
	s.locks.NewHolder = s.newLockHolder
	s.listener = listen.Listener{Hub: e.Channels, Database: database, ProcessID: s.process.ID}
	s.temporary = temporary.Schema{Database: database, Name: schema.TemporarySchema(e.sessions.Add(1))}
	s.routineCalls.session = s
	s.routines = routine.New(&s.routineCalls, e.plans, s.memory)
	s.findPrepared = s.Statements.ForPlanner
	s.checkSetting = s.settings.CheckStored
}

// Close rolls back what is unfinished, and drops what is temporary.
func (s *Session) Close() {
	defer s.engine.Processes.Remove(&s.process)
	s.txn.Rollback()
	s.Portals.CloseCursors()
	s.locks.ReleaseSessionLocks()
	err := s.engine.Store.Update(func(tx *storage.Tx) error { return s.discardTemporary(context.Background(), tx) })
	if err != nil && !storage.Leaderless(err) {
		s.engine.Logger.Error("cannot drop temporary tables", "cause", err)
	}
	s.listener.Close()
	s.routines.Forget()
	s.Interrupt(context.Canceled)
}

// Interrupt fails the statement that is running, if any, with cause.
func (s *Session) Interrupt(cause error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.cancel(cause)
}

// forgetInterrupt drops an Interrupt that came while nothing was running.
func (s *Session) forgetInterrupt() {
	if s.ctx.Err() != nil {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.ctx, s.cancel = context.WithCancelCause(s.parent)
	}
}

// statementContext returns a context that ends at an Interrupt or at the statement's timeout.
func (s *Session) statementContext() (context.Context, context.CancelFunc) {
	timeout := s.statementTimeout()
	if timeout == 0 {
		return s.ctx, func() {}
	}
	return context.WithTimeoutCause(s.ctx, timeout, live.ErrStatementTimeout)
}

// statementTimeout returns the shorter of the setting and the quota, or 0 if there is neither.
func (s *Session) statementTimeout() time.Duration {
	timeout := s.settings.Current.StatementTimeout
	if s.quota != nil && (timeout == 0 || timeout > s.quota.StatementTime) {
		return s.quota.StatementTime
	}
	return timeout
}

// ProcessID returns the number by which other sessions know this one.
func (s *Session) ProcessID() int32 { return s.process.ID }

// DatabaseID returns the database to which the session is connected.
func (s *Session) DatabaseID() schema.ID { return s.process.Database }

// Settings returns the values in force.
func (s *Session) Settings() *settings.Values { return s.settings.Current }

// ReportSettings calls send for each setting of which the client has yet to be told.
func (s *Session) ReportSettings(send func(name, value string)) {
	s.noteStandby()
	s.settings.Report(send)
}

// Mailbox returns where the session's notifications wait, or nil if it has never listened.
func (s *Session) Mailbox() *channels.Mailbox { return s.listener.Mailbox() }

// ShowActive tells other sessions that this one has begun to work on a client's query.
func (s *Session) ShowActive(sql string) {
	s.query = sql
	s.process.ShowActive(sql, s.engine.now())
}

// ShowIdle tells other sessions that this one waits for its client.
func (s *Session) ShowIdle() {
	s.query = ""
	s.process.ShowIdle(s.progress(), s.engine.now())
}

func (s *Session) progress() activity.Progress {
	progress := activity.Progress{Settings: s.settings.Current}
	switch s.txn.Status() {
	case txn.InTransaction:
		progress.TransactionStart = s.txn.Current.Began
		progress.TransactionID = s.txn.Current.ID
	case txn.Failed:
		progress.Failed = true
	}
	return progress
}

// latestCatalog returns the newest committed catalog, with the transaction's own changes.
func (s *Session) latestCatalog() *schema.Catalog {
	if s.txn.Current == nil {
		return s.engine.Store.Catalog()
	}
	return s.txn.Current.LatestCatalog()
}

// searchPath returns the schemas in which the session now looks names up.
func (s *Session) searchPath() []string { return s.temporary.Within(s.settings.Identity().SearchPath) }

func (s *Session) warn(warning *sqlerr.Error) {
	sendNotice(s.client, s.settings.Current, settings.Warning, warning)
}

func sendNotice(client Client, values *settings.Values, severity settings.Severity, notice *sqlerr.Error) {
	if severity >= values.MinMessages {
		client.Notice(severity, notice)
	}
}

// recoverInto, when deferred, turns an Abort or a panic into the failure of one statement.
func (e *Engine) recoverInto(err *error) {
	cause := recover()
	if cause == nil {
		return
	}
	if aborted := sqlerr.Aborted(cause); aborted != nil {
		*err = aborted
		return
	}
	e.Logger.Error("a statement panicked", "cause", cause, "stack", string(debug.Stack()))
	*err = sqlerr.New(sqlerr.InternalError, "internal error: %v", cause)
}

func (e *Engine) now() time.Time { return e.Clock.Now().Truncate(time.Microsecond) }
