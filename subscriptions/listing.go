package subscriptions

import (
	"cmp"
	"slices"
	"time"

	"github.com/eddydb/eddy/sql/functions"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/types"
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
	for _, s := range r.copies(ctx.Database) {
		if !ctx.Rights.ActsAs(s.Query.Role) {
			continue
		}
		var status live.Status
		var seq, failure, lag, steps, runs types.Value
		if s.RowLevel() {
			status = r.eventStatus(&s)
			status.Mode = "row-level"
		} else if status = r.engine.Status(s.live, latest); status.Seq != 0 {
			lag = types.NewInterval(types.Duration{Micros: status.Lag.Microseconds()})
			steps = types.NewInt(status.Steps)
			runs = types.NewInt(status.Runs)
		}
		if status.Seq != 0 || s.RowLevel() {
			seq = types.NewInt(status.Seq)
		}
		if status.Err != nil {
			failure = types.NewString(status.Err.Error())
		}
		err := emit([]types.Value{
			types.NewInt(s.ID), types.NullIfEmpty(s.Name), types.NewString(ctx.Rights.Catalog.NameOfRole(s.Query.Role)), types.NewString(s.Query.Text),
			types.NewString(string(status.Mode)), seq, types.NewInt(int64(status.Pending)), types.NewInt(int64(status.Bytes)),
			types.NullIfZero(s.lastFetch), failure, lag, steps, runs, types.NullIfEmpty(s.Node),
		})
		if err != nil {
			return err
		}
	}
	return nil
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
	for m := range r.members {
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
	load.Stored, load.InFeeds = len(r.byID), len(r.members)
	return load
}
