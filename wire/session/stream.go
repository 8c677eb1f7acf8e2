package session

import (
	"context"
	"errors"
	"time"

	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/sql/copyformat"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
	"github.com/eddydb/eddy/subscriptions"
	"github.com/eddydb/eddy/subscriptions/live"
)

// stream is COPY (SUBSCRIBE ...) TO STDOUT: a client's fetch loop, run by the server.
// It ends only in an error, as a rule that of being cancelled.
func (r *run) stream(d *subscriptions.Definition) (err error) {
	if d.Name == "" { // nobody could find it again
		defer func() {
			err = errors.Join(err, r.Subscriptions.Unsubscribe(context.WithoutCancel(r.call.Cancel), r.tx.Tx, r.owner(), d.ID))
		}()
	}
	if subscriptions.AwaitsCommit(r.tx.Tx, d.ID) {
		return sqlerr.New(sqlerr.ActiveTransaction, "COPY (SUBSCRIBE ...) cannot use what its own transaction has yet to commit")
	}
	r.answer = answer{form: naturalForm(d)}
	r.columns = r.answer.columns()
	fetch, seqColumn := r.fetchDiffs, 1
	if d.RowLevel() {
		fetch, seqColumn = r.fetchEvents, 0
	}
	request := live.Request{HasAfter: true, Limit: MaxFetch, Wait: time.Hour, Idle: r.awaitDiffs}
	columns := make([]copyformat.Column, len(r.columns))
	for i, c := range r.columns {
		columns[i].Type = c.Type
	}
	send := func(values []types.Value) error {
		request.After = values[seqColumn].Int()
		return r.Row(values)
	}
	for err = r.startCopy(&plan.Copy{Format: copyformat.New(copyformat.Text, columns)}); err == nil; {
		if err = r.client.Flush(); err == nil {
			err = fetch(d.ID, request, send)
		}
	}
	return err
}
