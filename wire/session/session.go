package session

import (
	"context"
	"crypto/tls"
	"io"
	"log/slog"
	"net/netip"
	"runtime/debug"
	"sync"
	"sync/atomic"
	"time"

	"github.com/jonboulle/clockwork"

	"github.com/eddydb/eddy/executor"
	"github.com/eddydb/eddy/planner"
	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/scheduler"
	"github.com/eddydb/eddy/sql/functions"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
	"github.com/eddydb/eddy/storage"
	"github.com/eddydb/eddy/storage/cluster"
	"github.com/eddydb/eddy/subscriptions"
	"github.com/eddydb/eddy/subscriptions/changelog"
	"github.com/eddydb/eddy/subscriptions/channels"
	"github.com/eddydb/eddy/subscriptions/live"
	"github.com/eddydb/eddy/subscriptions/sinks"
	"github.com/eddydb/eddy/wire/session/settings"
)

// Backend is what all sessions share.
type Backend struct {
	Store         *storage.Store
	Node          *cluster.Node // nil outside a cluster
	Executor      *executor.Executor
	Subscriptions *subscriptions.Registry
	Logs          *changelog.Logs
	Sinks         *sinks.Service
	Channels      *channels.Hub
	Scheduler     *scheduler.Scheduler
	Clock         clockwork.Clock
	Logger        *slog.Logger
	// MaxConnections, if set, takes the place of the constant.
	MaxConnections int
	// Defaults are the settings with which sessions start.
	Defaults *settings.Values

	occupants occupants
	roster    roster
}

// Client is the other end of a session.
type Client interface {
	// Columns comes before the rows of a statement in a simple query.
	Columns(columns []plan.ResultColumn, binary []bool) error
	// Row must not keep values. Each column is in text unless binary says otherwise.
	Row(env *types.Env, columns []plan.ResultColumn, binary []bool, values []types.Value) error
	// Complete ends a statement. The tag of an empty one is empty.
	Complete(tag string) error
	// CopyIn starts a COPY FROM STDIN, and returns the client's data.
	CopyIn(columns int, binary bool) (io.Reader, error)
	// CopyOut starts a COPY TO STDOUT, CopyData sends one of its rows, and CopyDone ends it.
	CopyOut(columns int, binary bool) error
	CopyData(row []byte) error
	CopyDone() error
	// Flush sends what has been buffered.
	Flush() error
	Notice(settings.Severity, *sqlerr.Error)
	// Idle is called before a long wait, during which the client is to Interrupt the
	// session if it goes away. Its result is called when the wait is over.
	Idle() (busy func())
}

// Login is what a client says of itself.
type Login struct {
	// Role has been authenticated.
	Role     schema.ID
	Database string
	Settings map[string]string
	Protocol Protocol
	Address  netip.AddrPort
	// TLS is nil for a connection that is not encrypted.
	TLS *tls.ConnectionState
	// Terminate has the connection end soon, with a cause or, for nil, as an administrator's doing.
	// It is nil for a task's run, which does not keep a database open.
	Terminate func(cause error)
	// ScheduledBy, unless it is 0, is the role that session_user names in a task's run.
	ScheduledBy schema.ID
}

// Session is one client's state.
type Session struct {
	*Backend
	client    Client
	processID int32
	database  schema.ID
	// authenticated is the role that logged in.
	authenticated schema.ID
	scheduledBy   schema.ID // as in Login
	identity      identity

	// initial is what RESET goes back to, and reported what the client has been told.
	initial, reported *settings.Values
	config
	tx           *transaction // nil between transactions
	statements   map[string]*Prepared
	portals      map[string]*Portal
	sequences    sequenceHistory
	random       functions.Random
	mailbox      *channels.Mailbox
	preparedAs   func(name string) (planner.Prepared, error)
	settingCheck func(plan.Assignment) (name, value string, err error)
	advisory     advisoryLocks
	author       author
	temporary    temporarySchema
	activity     activity

	statementUsage, portalUsage usage
	// reliesOn is the tenure in which the session last wrote, in a cluster.
	reliesOn atomic.Pointer[storage.Tenure]

	parent context.Context
	mu     sync.Mutex
	ctx    context.Context // lasts until an Interrupt
	cancel context.CancelCauseFunc
}

// config is the settings as they are, and as they will be if the transaction commits.
type config struct{ settings, lasting *settings.Values }

// Open starts a session, whose statements are cancelled when ctx is.
func (b *Backend) Open(ctx context.Context, login Login, client Client) (*Session, error) {
	user := b.Store.Catalog().RoleByID(login.Role)
	if user == nil {
		return nil, sqlerr.New(sqlerr.InvalidAuthorization, "role with OID %d does not exist", login.Role)
	}
	s := &Session{
		Backend: b, client: client, authenticated: login.Role, parent: ctx,
		statements: map[string]*Prepared{}, portals: map[string]*Portal{},
	}
	if err := b.occupants.enter(s, b.Store, login); err != nil {
		return nil, err
	} else if err := s.start(user, login); err != nil {
		b.occupants.leave(s)
		return nil, err
	}
	s.ctx, s.cancel = context.WithCancelCause(ctx)
	s.preparedAs, s.settingCheck = s.preparedStatement, s.checkStoredSetting // bound once, not for each statement
	if login.Terminate != nil {
		if err := b.roster.add(s, login); err != nil {
			s.Close()
			return nil, err
		}
	}
	return s, nil
}

// Close rolls back what is unfinished, and drops what is temporary.
func (s *Session) Close() {
	defer s.roster.remove(s)
	defer s.occupants.leave(s)
	s.rollback()
	s.advisory.releaseSessionLocks()
	if err := s.Store.Update(func(tx *storage.Tx) error { return s.discardTemporary(context.Background(), tx) }); err != nil && !storage.Leaderless(err) {
		s.Logger.Error("cannot drop temporary tables", "cause", err)
	}
	s.closeMailbox()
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

func (s *Session) statementContext() (context.Context, context.CancelFunc) {
	if s.settings.StatementTimeout == 0 {
		return s.ctx, func() {}
	}
	return context.WithTimeoutCause(s.ctx, s.settings.StatementTimeout, live.ErrStatementTimeout)
}

// IdleTimeout returns how long the client may now stay silent, or 0 for ever.
func (s *Session) IdleTimeout() time.Duration {
	if s.tx == nil || s.tx.scope != block {
		return 0
	}
	return s.settings.IdleInTransactionTimeout
}

// ReportSettings calls send for each setting of which the client has yet to be told.
func (s *Session) ReportSettings(send func(name, value string)) {
	s.noteStandby()
	s.settings.Report(s.reported, send)
	s.reported = s.settings
}

func (s *Session) notify(severity settings.Severity, notice *sqlerr.Error) {
	if severity >= s.settings.MinMessages {
		s.client.Notice(severity, notice)
	}
}

// contain, when deferred, turns an Abort or a panic into the failure of one statement.
func (s *Session) contain(err *error) {
	if cause := recover(); sqlerr.Aborted(cause) != nil {
		*err = sqlerr.Aborted(cause)
	} else if cause != nil {
		s.Logger.Error("a statement panicked", "cause", cause, "stack", string(debug.Stack()))
		*err = sqlerr.New(sqlerr.InternalError, "internal error: %v", cause)
	}
}

func (s *Session) now() time.Time { return s.Clock.Now().Truncate(time.Microsecond) }
