package sinks

import (
	"context"
	"encoding/json"
	"fmt"

	"github.com/eddydb/eddy/executor/table"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/types"
	"github.com/eddydb/eddy/storage"
)

var (
	column = schema.NewColumn

	// Statements write definitions, and delivery writes progress, so neither waits for the other.
	definitions = table.NewRecords(schema.InternalTable(schema.SinkIDs, "sinks", 2,
		column("database", types.Int8), column("name", types.Text), column("reader", types.Int8),
		column("endpoint", types.Text), column("paused", types.Bool), column("run", types.Int8),
		column("stream", types.Text), column("options", types.JSON)))
	progresses = table.NewRecords(schema.InternalTable(schema.SinkIDs+2, "sink_progress", 1,
		column("reader", types.Int8), column("delivered_index", types.Int8), column("dropped", types.Int8),
		column("halted_run", types.Int8), column("last_error", types.Text)))

	statuses = &schema.View{
		Header: schema.Header{
			ID:   schema.SinkIDs + 4,
			Name: schema.Name{Database: schema.Shared, Schema: schema.Internal, Name: "sink_status"},
		},
		Columns: []schema.Column{
			column("reader", types.Int8), column("delivered_index", types.Int8), column("dropped", types.Int8),
			column("halted_run", types.Int8), column("last_error", types.Text), column("pending", types.Int8),
		},
	}
)

// Builtin returns the objects that the catalog must have for this package.
func Builtin() []schema.Object {
	return []schema.Object{
		definitions.Table, progresses.Table, statuses,
		&schema.View{Header: schema.EddyName(schema.SinkIDs+5, "sinks"), Access: schema.OwnerOnly, BoundText: schema.BoundText{Query: `
			SELECT name, endpoint, paused OR run = coalesce(halted_run, 0) AS paused,
				coalesce(delivered_index, 0) AS delivered_index, coalesce(pending, 0) AS pending,
				coalesce(dropped, 0) AS dropped, last_error
			FROM eddy_internal.sinks d LEFT JOIN eddy_internal.sink_status s ON s.reader = d.reader
			WHERE database = eddy.database_id()`}},
	}
}

// Name identifies a sink.
type Name struct {
	Database schema.ID
	Name     string
}

func (n Name) values() []types.Value {
	return []types.Value{types.NewInt(int64(n.Database)), types.NewString(n.Name)}
}

func (n Name) key() []byte { return definitions.Key(n.values()...) }

// definition is a stored sink.
type definition struct {
	name   Name
	reader schema.ID
	paused bool
	// run starts at 1, and rises with each RESUME.
	run int64
	// stream is random, so that no two sinks anywhere share a webhook-id.
	stream  string
	options Options
	*config
}

// decodeDefinition returns nil for nil.
func decodeDefinition(row []types.Value) (d *definition, err error) {
	if row == nil {
		return nil, nil
	}
	d = &definition{
		name:   Name{schema.ID(row[0].Int()), row[1].Str()},
		reader: schema.ID(row[2].Int()), paused: row[4].Bool(), run: row[5].Int(), stream: row[6].Str(),
	}
	err = json.Unmarshal([]byte(row[7].Str()), &d.options)
	if err == nil {
		d.config, err = d.options.parse()
	}
	if err != nil {
		return nil, fmt.Errorf("options of sink %q: %w", d.name.Name, err)
	}
	return d, nil
}

// lockedSink is a sink's row, locked. Its definition is nil if there is none.
type lockedSink struct {
	*definition
	tx  *storage.Tx
	row table.Row
}

func lockSink(ctx context.Context, tx *storage.Tx, name Name) (locked lockedSink, err error) {
	locked.tx = tx
	locked.row, err = definitions.Lock(ctx, tx, name.key())
	if err == nil {
		locked.definition, err = decodeDefinition(locked.row.Values)
	}
	return locked, err
}

func (l lockedSink) save(ctx context.Context) error {
	options, err := json.Marshal(l.options)
	if err != nil {
		return err
	}
	return definitions.Put(ctx, l.tx, l.row, append(l.name.values(),
		types.NewInt(int64(l.reader)), types.NewString(l.shownEndpoint()), types.NewBool(l.paused), types.NewInt(l.run),
		types.NewString(l.stream), types.NewString(string(options))))
}

func progressKey(reader schema.ID) []byte { return progresses.Key(types.NewInt(int64(reader))) }

func (p progress) row(reader schema.ID) []types.Value {
	return []types.Value{
		types.NewInt(int64(reader)), types.NewInt(p.deliveredIndex), types.NewInt(p.dropped),
		types.NewInt(p.haltedRun), types.NullIfEmpty(p.lastError),
	}
}

// loadProgress returns what is stored of a sink's progress, but for its position.
func loadProgress(view *storage.View, reader schema.ID) (p progress, err error) {
	stored, err := view.Get(progressKey(reader))
	if stored == nil {
		return p, err
	}
	row := progresses.Decode(stored)
	p = progress{deliveredIndex: row[1].Int(), dropped: row[2].Int(), haltedRun: row[3].Int()}
	if !row[4].IsNull() {
		p.lastError = row[4].Str()
	}
	return p, nil
}

// putProgress deletes the row if values is nil.
func putProgress(ctx context.Context, tx *storage.Tx, reader schema.ID, values []types.Value) error {
	row, err := progresses.Lock(ctx, tx, progressKey(reader))
	if err != nil {
		return err
	}
	return progresses.Put(ctx, tx, row, values)
}
