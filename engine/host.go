package engine

import (
	"context"
	"math"
	"time"

	"github.com/eddydb/eddy/engine/activity"
	"github.com/eddydb/eddy/engine/commands"
	"github.com/eddydb/eddy/engine/sequences"
	"github.com/eddydb/eddy/sql/functions"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/types"
	"github.com/eddydb/eddy/storage"
)

// host implements functions.Session: it is the session as one statement's functions see it.
type host struct{ frame *frame }

func (h host) ProcessID() int32 { return h.frame.session.process.ID }

func (h host) Random() *functions.Random { return &h.frame.session.random }

func (h host) WallClock() time.Time { return h.frame.session.engine.now() }

func (h host) Sleep(ctx context.Context, d time.Duration) error {
	s := h.frame.session
	timer := s.engine.Clock.NewTimer(d)
	defer timer.Stop()
	s.process.ShowWait(activity.WaitInSleep)
	defer s.process.EndWait()
	select {
	case <-timer.Chan():
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

func (h host) Setting(name string) (string, error) {
	_, value, err := getSetting(h.frame.session, name)
	return value, err
}

func (h host) InitialSetting(name string) string { return resetValue(h.frame.session, name) }

func (h host) Settings() []functions.Setting { return h.frame.session.settings.Listing() }

func (h host) SetSetting(name, value string, local bool) (string, error) {
	s := h.frame.session
	if err := setSetting(s, name, value, local); err != nil {
		return "", err
	}
	h.frame.readSettings()
	s.txn.SetAuthor(h.frame.call.Rights.Role)
	s.process.ShowProgress(s.progress())
	return h.Setting(name)
}

func (h host) TransactionID() (_ int64, err error) {
	s, tx := h.frame.session, h.frame.tx
	if tx.ID == 0 {
		tx.ID, _, err = s.engine.Store.Counter(schema.Shared, schema.TransactionCounter).Next(math.MaxInt64)
		s.process.ShowProgress(s.progress())
	}
	return tx.ID, err
}

func (h host) PreparedStatements() []functions.PreparedStatement {
	return h.frame.session.Statements.Listing()
}

func (h host) ExportSnapshot() (string, error) {
	view, release := h.frame.snapshot()
	defer release()
	return h.frame.tx.Export(view, h.frame.session.process.Database)
}

func (h host) Notify(channel, payload string) error {
	return h.frame.session.listener.Notify(h.frame.tx.Tx, channel, payload)
}

func (h host) ListeningChannels() []string { return h.frame.session.listener.Channels() }

func (h host) RowCount(table *schema.Table) int64 {
	return h.frame.session.engine.Store.RowCount(table)
}

func (h host) StoredSize(database, id schema.ID) (int64, error) {
	return h.frame.session.engine.Store.StoredSize(database, id)
}

func (h host) Publications() ([]functions.Publication, error) {
	view, release := h.frame.snapshot()
	defer release()
	return commands.Publications(h.frame.command()).List(view)
}

func (h host) Sequences() functions.Sequences {
	f, s := h.frame, h.frame.session
	if f.sequences == nil {
		f.sequences = &sequences.Access{
			Store:         s.engine.Store,
			Tx:            f.tx.Tx,
			Call:          &f.call,
			History:       &s.sequences,
			CheckWritable: s.checkWritable,
		}
	}
	return f.sequences
}

func (h host) Backends() functions.Backends {
	return activity.Backends{Registry: h.frame.session.engine.Processes, Call: &h.frame.call, Warn: h.frame.warn}
}

func (h host) AdvisoryLocks() functions.AdvisoryLocks { return advisoryLocks(h) }

func (h host) ChangeLog() functions.ChangeLog { return changeLog(h) }

// snapshot returns what the statement reads, and a function to call afterwards. The arguments
// of a statement such as EXECUTE are evaluated before it has a view of its own.
func (f *frame) snapshot() (view *storage.View, release func()) {
	if f.view != nil {
		return f.view, func() {}
	}
	view = f.tx.View()
	return view, view.Close
}

// relations implements types.Relations, with a session's catalog, search path and rights as they are at each call.
type relations struct{ session *Session }

func (r relations) context() *functions.Context {
	s := r.session
	catalog := s.engine.Store.Catalog()
	if s.txn.Current != nil {
		catalog = s.txn.Current.Catalog()
	}
	rights := s.settings.Identity().Rights
	return &functions.Context{Catalog: catalog, Database: s.process.Database, SearchPath: s.searchPath(), Rights: rights}
}

func (r relations) ObjectOID(kind *types.Type, written string) (int64, error) {
	return r.context().ObjectOID(kind, written)
}

func (r relations) ObjectName(kind *types.Type, oid int64) string {
	return r.context().ObjectName(kind, oid)
}
