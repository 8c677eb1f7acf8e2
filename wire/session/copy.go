package session

import (
	"io"

	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/sql/copyformat"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
	"github.com/eddydb/eddy/wire/session/settings"
)

// startCopy puts the client in a COPY mode, and connects the statement to it.
func (r *run) startCopy(c *plan.Copy) error {
	columns, binary := len(c.Format.Columns), c.Format.Kind == copyformat.Binary
	if c.Into != "" {
		in, err := r.client.CopyIn(columns, binary)
		r.input = func(emit func([]types.Value) error) error {
			reader := copyformat.NewReader(c.Format, &r.call.Env, c.Into, in)
			reader.Warn = func(warning *sqlerr.Error) { r.notify(settings.Warning, warning) }
			if err := reader.Each(emit); err != nil {
				return err
			}
			_, err := io.Copy(io.Discard, in) // which follows an end marker, and may end in CopyFail
			return err
		}
		return err
	}
	w := &copyformat.Writer{Format: c.Format, Env: &r.call.Env}
	send := func(data []byte, err error) error {
		if err != nil || len(data) == 0 {
			return err
		}
		return r.client.CopyData(data)
	}
	r.emit = func(values []types.Value) error { return send(w.Row(values)) }
	r.finish = func() error {
		if err := send(w.End(), nil); err != nil {
			return err
		}
		return r.client.CopyDone()
	}
	if err := r.client.CopyOut(columns, binary); err != nil {
		return err
	}
	return send(w.Start())
}
