package session

import (
	"context"
	"errors"
	"strings"
	"time"

	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
	"github.com/eddydb/eddy/subscriptions"
	"github.com/eddydb/eddy/subscriptions/live"
)

var copyEscapes = strings.NewReplacer(`\`, `\\`, "\n", `\n`, "\r", `\r`, "\t", `\t`)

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
	fetch, seqColumn := r.fetchDiffs, 1
	if r.columns = diffColumns; d.RowLevel() {
		fetch, seqColumn, r.columns = r.fetchEvents, 0, changeColumns
	}
	request := live.Request{HasAfter: true, Limit: MaxFetch, Wait: time.Hour, Idle: r.client.Idle}
	var line []byte
	send := func(values []types.Value) error {
		request.After, line = values[seqColumn].Int(), r.appendLine(line[:0], values)
		return r.client.CopyData(line)
	}
	for err = r.client.CopyOut(len(r.columns)); err == nil; {
		if err = r.client.Flush(); err == nil {
			err = fetch(d.ID, request, send)
		}
	}
	return err
}

// appendLine appends a row in COPY's text format.
func (r *run) appendLine(line []byte, values []types.Value) []byte {
	for i, v := range values {
		if v.IsNull() {
			line = append(line, `\N`...)
		} else {
			line = append(line, copyEscapes.Replace(r.columns[i].Type.Text(&r.call.Env, v))...)
		}
		line = append(line, '\t')
	}
	line[len(line)-1] = '\n'
	return line
}
