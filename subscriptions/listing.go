package subscriptions

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/eddydb/eddy/sql/functions"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/types"
	"github.com/eddydb/eddy/storage"
	"github.com/eddydb/eddy/subscriptions/changelog"
	"github.com/eddydb/eddy/subscriptions/live"
)

var listing = &schema.View{
	Header: schema.EddyName(schema.SubscriptionIDs+5, "subscriptions"),
	Columns: []schema.Column{
		schema.NewColumn("id", types.Int8), schema.NewColumn("name", types.Text), schema.NewColumn("owner", types.Text),
		schema.NewColumn("query", types.Text), schema.NewColumn("mode", types.Text), schema.NewColumn("seq", types.Int8),
		schema.NewColumn("pending", types.Int8), schema.NewColumn("bytes", types.Int8),
		schema.NewColumn("last_fetch", types.TimestampTZ), schema.NewColumn("last_error", types.Text),
		schema.NewColumn("lag", types.Interval), schema.NewColumn("steps", types.Int8), schema.NewColumn("runs", types.Int8),
		schema.NewColumn("node", types.Text),
	},
}

// list yields the rows of eddy.subscriptions.
func (r *Registry) list(ctx *functions.Context, emit func([]types.Value) error) error {
	latest := r.catchUp()
	hidesWork := isBoundByAnyPolicy(ctx.Rights, ctx.Database)
	for _, s := range r.copies(ctx.Database) {
		if ctx.SharesRole() || !ctx.Rights.ActsAs(s.Query.Role) {
			continue
		}
		owner := ctx.Rights.Catalog.NameOfRole(s.Query.Role)
		if err := emit(r.listingRow(ctx.Cancel, &s, owner, latest, hidesWork)); err != nil {
			return err
		}
	}
	return nil
}

// isBoundByAnyPolicy asks of all tables, as a query's functions may read any.
func isBoundByAnyPolicy(rights *schema.Rights, database schema.ID) bool {
	return !rights.Superuser && slices.ContainsFunc(rights.Catalog.PermanentObjects(database), func(object schema.Object) bool {
		table, ok := object.(*schema.Table)
		return ok && rights.BoundByPolicies(&table.Access)
	})
}

// listingRow leaves out a query's work and memory if hidesWork is set. They would count the hidden rows that meet its conditions.
func (r *Registry) listingRow(ctx context.Context, s *subscription, owner string, latest int64, hidesWork bool) []types.Value {
	var status live.Status
	if s.RowLevel() {
		status = r.eventStatus(ctx, s)
		status.Mode = "row-level"
	} else {
		status = r.engine.Status(s.live, latest)
	}
	dormant := !s.RowLevel() && status.Seq == 0
	var mode, bytes, seq, failure, lag, steps, runs types.Value
	if !dormant {
		seq = types.NewInt(status.Seq)
	}
	if s.RowLevel() || !hidesWork {
		mode = types.NewString(string(status.Mode))
		bytes = types.NewInt(int64(status.Bytes))
	}
	if !dormant && !s.RowLevel() && !hidesWork {
		lag = types.NewInterval(types.Duration{Micros: status.Lag.Microseconds()})
		steps = types.NewInt(status.Steps)
		runs = types.NewInt(status.Runs)
	}
	if status.Err != nil {
		failure = types.NewString(status.Err.Error())
	}
	return []types.Value{
		types.NewInt(s.ID), types.NullIfEmpty(s.Name), types.NewString(owner), types.NewString(s.Query.Text),
		mode, seq, types.NewInt(int64(status.Pending)), bytes,
		types.NullIfZero(s.lastFetch), failure, lag, steps, runs, types.NullIfEmpty(s.Node),
	}
}

// copies returns a database's subscriptions, for reading without the mutex.
func (r *Registry) copies(database schema.ID) (copies []subscription) {
	r.mu.Lock()
	defer r.mu.Unlock()
	now := r.clock.Now()
	for _, s := range r.byID {
		if s.Query.Database == database && !r.hasExpired(s, now) {
			copies = append(copies, subscription{Definition: s.Definition, activity: s.use(), live: s.live, events: s.events})
		}
	}
	for m := range r.inFeeds {
		if m.Query.Database == database {
			listed := &Definition{Spec: m.Spec, Tables: m.Tables, Node: r.store.Node()}
			listed.ID = m.listedAs
			copies = append(copies, subscription{Definition: listed, live: m.live, tail: m.tail})
		}
	}
	slices.SortFunc(copies, func(a, b subscription) int { return cmp.Compare(a.ID, b.ID) })
	return copies
}

// Load sums up all subscriptions.
type Load struct {
	// Stored and InFeeds count them.
	Stored, InFeeds int
	Bytes           int64
	// Lag is that of the query which is furthest behind.
	Lag time.Duration
}

// Load takes a time that does not depend on the number of subscriptions.
func (r *Registry) Load() (load Load) {
	r.catchUp()
	load.Bytes, load.Lag = r.engine.Load()
	r.mu.Lock()
	defer r.mu.Unlock()
	load.Stored = len(r.byID)
	load.InFeeds = len(r.inFeeds)
	return load
}

// eventStatus is the Status of a row-level subscription, in events.
func (r *Registry) eventStatus(ctx context.Context, s *subscription) (status live.Status) {
	view := r.store.LatestView()
	defer view.Close()
	var pending func(*storage.View, changelog.Screen) (events, bytes int64, err error)
	if s.tail != nil {
		pending = s.tail.Pending
		status.Seq = s.tail.Position()
	} else {
		pending = s.events.Pending
		status.Seq, status.Err = s.events.Position(view)
	}
	var filter *eventFilter
	if status.Err == nil {
		filter, status.Err = r.newFilter(ctx, s, view, view.Catalog)
	}
	if status.Err == nil {
		var events, bytes int64
		events, bytes, status.Err = pending(view, filter.screen)
		status.Pending = int(events)
		status.Bytes = int(bytes)
	}
	return status
}
