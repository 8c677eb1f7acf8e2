package session

import (
	"context"
	"math"
	"time"

	"github.com/eddydb/eddy/sql/functions"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/storage"
)

// host implements functions.Session for one run.
type host struct{ *run }

// snapshot returns what the statement reads, and a function to call afterwards. The arguments
// of a statement such as EXECUTE are evaluated before it has a view of its own.
func (h host) snapshot() (view *storage.View, release func()) {
	if h.view != nil {
		return h.view, func() {}
	}
	view = h.tx.View()
	return view, view.Close
}

func (h host) Random() *functions.Random { return &h.random }

func (h host) WallClock() time.Time { return h.now() }

func (h host) Sleep(ctx context.Context, d time.Duration) error {
	timer := h.Clock.NewTimer(d)
	defer timer.Stop()
	h.showWait(waitInSleep)
	defer h.showWait(waitEvent{})
	select {
	case <-timer.Chan():
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

func (h host) Setting(name string) (string, error) {
	_, value, err := h.setting(name)
	return value, err
}

func (h host) InitialSetting(name string) string { return h.resetValue(name) }

func (h host) SetSetting(name, value string, local bool) (string, error) {
	if err := h.setSetting(name, value, local); err != nil {
		return "", err
	}
	h.call.Env = h.env()
	h.call.SearchPath, h.call.Rights, h.call.SessionUser = h.searchPath(), h.rights(), h.who().user
	h.sign(h.call.Rights.Role)
	h.showProgress()
	return h.Setting(name)
}

func (h host) TransactionID() (_ int64, err error) {
	if h.tx.id == 0 {
		h.tx.id, _, err = h.Store.Counter(schema.Shared, schema.TransactionCounter).Next(math.MaxInt64)
		h.showProgress()
	}
	return h.tx.id, err
}

func (h host) Settings() []functions.Setting { return h.settings.Listing(h.initial) }

func (h host) RowCount(table *schema.Table) int64 { return h.Store.RowCount(table) }

func (h host) StoredSize(database, id schema.ID) (int64, error) {
	return h.Store.StoredSize(database, id)
}
