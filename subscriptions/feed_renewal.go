package subscriptions

import (
	"maps"
	"slices"

	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/subscriptions/live"
)

// Renew defines every subscription again, once the connection has another identity. A query goes on
// with a snapshot or a reset, and a row-level one from where it is. One that cannot be defined ends.
//
// All that the writer gets before announce is called is for the old identity, and all after it for the new.
func (f *Feed) Renew(owner live.Owner, announce func() error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	old := f.queries
	f.queries = f.newQueries(owner)
	f.check(announce())
	for _, id := range slices.Sorted(maps.Keys(f.members)) {
		m := f.members[id]
		if err := f.renew(m); err != nil {
			f.drop(m)
			f.check(f.writer.Ended(id, err))
		}
	}
	if old.stop == nil {
		return
	}
	old.stop()
	if f.reportsProgress { // the old group may have owed a report
		f.queries.follower.ReportProgress()
	}
	f.followQueries() // only now, so that all snapshots come together
}

func (f *Feed) renew(m *feedMember) error {
	d, err := defineMember(m.ID, m.origin)
	if err != nil {
		return err
	}
	if m.RowLevel() {
		return f.renewTail(m, d)
	}
	if !slices.EqualFunc(m.Query.Columns, d.Query.Columns, sameColumn) {
		return errRenewedAsOther
	}
	// The new one joins before the old one leaves, so a query that the change does not affect need not run again.
	renewed := &feedMember{subscription: subscription{Definition: d}, origin: m.origin}
	if _, err := f.join(renewed, true); err != nil {
		return err
	}
	f.leave(m)
	f.enter(renewed)
	return nil
}

var errRenewedAsOther = sqlerr.New(sqlerr.DatatypeMismatch, "the subscription has other columns or tables than when it was made").
	WithHint("Subscribe again.")

func sameColumn(a, b live.Column) bool { return a.Name == b.Name && a.Type.OID == b.Type.OID }

func (f *Feed) renewTail(m *feedMember, d *Definition) error {
	if !slices.EqualFunc(m.Tables, d.Tables, func(a, b schema.TableRef) bool { return a.ID == b.ID }) {
		return errRenewedAsOther
	}
	f.registry.removeFeedMember(m) // so that no listing reads it meanwhile
	m.Definition = d
	f.registry.addFeedMember(m)
	return nil
}
