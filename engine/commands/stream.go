package commands

import (
	"context"
	"errors"
	"time"

	"github.com/eddydb/eddy/sql/copyformat"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
	"github.com/eddydb/eddy/subscriptions"
	"github.com/eddydb/eddy/subscriptions/live"
)

// stream is COPY (SUBSCRIBE ...) TO STDOUT: a client's fetch loop, run by the server.
// It ends only in an error, as a rule that of being cancelled.
func stream(c *Call, d *subscriptions.Definition) (err error) {
	if d.Name == "" { // nobody could find it again
		defer func() {
			err = errors.Join(err, c.Subscriptions.Unsubscribe(context.WithoutCancel(c.ctx()), c.Tx.Tx, c.owner(), d.ID))
		}()
	}
	if subscriptions.AwaitsCommit(c.Tx.Tx, d.ID) {
		return sqlerr.New(sqlerr.ActiveTransaction, "COPY (SUBSCRIBE ...) cannot use what its own transaction has yet to commit")
	}
	seqColumn := 1
	if d.RowLevel() {
		seqColumn = 0
	}
	request := live.Request{HasAfter: true, Limit: MaxFetch, Wait: time.Hour, Idle: c.Output.AwaitChanges}
	f := newFetcher(c, resultShape{form: naturalForm(d)}, func(row []types.Value) error {
		request.After = row[seqColumn].Int()
		return c.Output.Row(row)
	})
	columns := make([]copyformat.Column, len(f.columns))
	for i, column := range f.columns {
		columns[i].Type = column.Type
	}
	if err := c.Output.StartCopyOut(copyformat.New(copyformat.Text, columns)); err != nil {
		return err
	}
	for {
		if err := c.Output.Flush(); err != nil {
			return err
		}
		if err := f.fetchOne(d.ID, request); err != nil {
			return err
		}
	}
}
