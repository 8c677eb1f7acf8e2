package engine

import (
	"io"

	"github.com/eddydb/eddy/engine/activity"
	"github.com/eddydb/eddy/engine/settings"
	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/sql/copyformat"
	"github.com/eddydb/eddy/sql/functions"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
)

// output is a statement's side of its client: where its rows, its notices and the data of its COPY go. It implements commands.Output.
type output struct {
	client   Client
	call     *functions.Context
	settings *settings.State
	process  *activity.Process

	// describe receives the columns of a result, and emit its rows. They lead to the client, or to a portal.
	describe func([]plan.ResultColumn) error
	emit     func([]types.Value) error
	// columns and binary are what sendRow goes by. binary is nil if all columns are in text.
	columns []plan.ResultColumn
	binary  []bool

	// These are set during a COPY FROM, and copyOut during a COPY TO.
	copyIn   *copyformat.Reader
	copyData io.Reader
	copyOut  *copyformat.Writer
}

// Describe announces the columns of the result, unless they are nil.
func (o *output) Describe(columns []plan.ResultColumn) error {
	if columns == nil {
		return nil
	}
	return o.describe(columns)
}

// Row passes on a row of the result.
func (o *output) Row(values []types.Value) error { return o.emit(values) }

func (o *output) sendColumns(columns []plan.ResultColumn) error {
	o.columns = columns
	return o.client.Columns(columns, o.binary)
}

func (o *output) sendRow(values []types.Value) error {
	return o.client.Row(&o.call.Env, o.columns, o.binary, values)
}

// Flush sends what the client has buffered.
func (o *output) Flush() error { return o.client.Flush() }

// Notice sends a notice, if the settings ask for its severity.
func (o *output) Notice(severity settings.Severity, notice *sqlerr.Error) {
	sendNotice(o.client, o.settings.Current, severity, notice)
}

func (o *output) warn(warning *sqlerr.Error) { o.Notice(settings.Warning, warning) }

func (o *output) sendNotices(p *plan.Plan) {
	for _, notice := range p.Notices {
		o.Notice(settings.Notice, notice)
	}
	for _, warning := range p.Warnings {
		o.warn(warning)
	}
}

// AwaitChanges shows that a fetch waits, and has the client watched meanwhile.
func (o *output) AwaitChanges() (done func()) {
	o.process.ShowWait(activity.WaitInFetch)
	busy := o.client.Idle()
	return func() {
		busy()
		o.process.EndWait()
	}
}

// startCopyIn puts the client in the mode for COPY FROM, and connects the statement to it.
func (o *output) startCopyIn(format *copyformat.Format, table string) error {
	data, err := o.client.CopyIn(len(format.Columns), format.Kind == copyformat.Binary)
	if err != nil {
		return err
	}
	o.copyData = data
	o.copyIn = copyformat.NewReader(format, &o.call.Env, table, data)
	o.copyIn.Warn = o.warn
	return nil
}

// StartCopyOut puts the client in the mode for COPY TO, and connects the statement to it.
func (o *output) StartCopyOut(format *copyformat.Format) error {
	if err := o.client.CopyOut(len(format.Columns), format.Kind == copyformat.Binary); err != nil {
		return err
	}
	o.copyOut = &copyformat.Writer{Format: format, Env: &o.call.Env}
	o.emit = func(values []types.Value) error { return o.sendCopyData(o.copyOut.Row(values)) }
	return o.sendCopyData(o.copyOut.Start())
}

// readCopy yields the rows of a COPY FROM.
func (o *output) readCopy(emit func([]types.Value) error) error {
	if err := o.copyIn.Each(emit); err != nil {
		return err
	}
	_, err := io.Copy(io.Discard, o.copyData) // which follows an end marker, and may end in CopyFail
	return err
}

func (o *output) sendCopyData(data []byte, err error) error {
	if err != nil || len(data) == 0 {
		return err
	}
	return o.client.CopyData(data)
}

// endCopy ends a COPY TO, if the statement is one.
func (o *output) endCopy() error {
	if o.copyOut == nil {
		return nil
	}
	if err := o.sendCopyData(o.copyOut.End(), nil); err != nil {
		return err
	}
	return o.client.CopyDone()
}
