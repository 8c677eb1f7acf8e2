package sinks

import (
	"context"
	"crypto/rand"
	"maps"

	"github.com/eddydb/eddy/executor/table"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
	"github.com/eddydb/eddy/storage"
	"github.com/eddydb/eddy/subscriptions/changelog"
)

// Create adds a sink for tables, or for all if that is nil. It starts with the events
// of tx's own commit.
func Create(ctx context.Context, tx *storage.Tx, name Name, tables []schema.TableRef, options Options) error {
	if err := options.checkFiles(); err != nil {
		return err
	}
	locked, err := add(ctx, tx, name, tables, options)
	if err != nil {
		return err
	}
	return locked.save(ctx)
}

// add returns a new sink, which the caller must save.
func add(ctx context.Context, tx *storage.Tx, name Name, tables []schema.TableRef, options Options) (locked lockedSink, _ error) {
	config, err := options.parse()
	if err != nil {
		return locked, err
	}
	locked, err = lockSink(ctx, tx, name)
	if err != nil {
		return locked, err
	}
	if locked.definition != nil {
		return locked, sqlerr.New(sqlerr.DuplicateObject, "sink \"%s\" already exists", name.Name)
	}
	reader, err := changelog.AddReader(ctx, tx, name.Database, tables, config.tableFilter)
	if err != nil {
		return locked, err
	}
	locked.definition = &definition{name: name, reader: reader.ID, run: 1, stream: rand.Text(), options: options, config: config}
	return locked, nil
}

func lockExisting(ctx context.Context, tx *storage.Tx, name Name) (lockedSink, error) {
	locked, err := lockSink(ctx, tx, name)
	if err == nil && locked.definition == nil {
		err = sqlerr.New(sqlerr.UndefinedObject, "sink \"%s\" does not exist", name.Name)
	}
	return locked, err
}

// SetPaused pauses or resumes a sink. One that has halted at a gap then passes over it.
func SetPaused(ctx context.Context, tx *storage.Tx, name Name, paused bool) error {
	locked, err := lockExisting(ctx, tx, name)
	if err != nil {
		return err
	}
	locked.paused = paused
	if !paused {
		locked.run++
	}
	return locked.save(ctx)
}

// Set changes some of a sink's options.
func (s *Service) Set(ctx context.Context, tx *storage.Tx, name Name, changes Options) error {
	locked, err := lockExisting(ctx, tx, name)
	if err != nil {
		return err
	}
	if err := changes.checkFiles(); err != nil {
		return err
	}
	options := maps.Clone(locked.options)
	maps.Copy(options, changes)
	return s.replaceOptions(ctx, locked, options)
}

func (s *Service) replaceOptions(ctx context.Context, locked lockedSink, options Options) error {
	config, err := options.parse()
	if err != nil {
		return err
	}
	if config.tableFilter != locked.tableFilter {
		if err := changelog.SetPattern(ctx, locked.tx, locked.reader, config.tableFilter, s.position(locked.reader)); err != nil {
			return err
		}
	}
	locked.options = options
	locked.config = config
	return locked.save(ctx)
}

// SetDefault creates the sink of --cdc-config, or replaces all its options.
func (s *Service) SetDefault(ctx context.Context, options Options) error {
	name := Name{schema.DefaultDatabase, "default"}
	return s.store.Update(func(tx *storage.Tx) error {
		locked, err := lockSink(ctx, tx, name)
		switch {
		case err != nil:
			return err
		case locked.definition == nil:
			return Create(ctx, tx, name, nil, options)
		}
		return s.replaceOptions(ctx, locked, options)
	})
}

// Drop removes a sink, which gives up the events that it has not delivered.
func Drop(ctx context.Context, tx *storage.Tx, name Name) error {
	locked, err := lockExisting(ctx, tx, name)
	if err != nil {
		return err
	}
	if err := changelog.DropReader(ctx, tx, name.Database, locked.reader); err != nil {
		return err
	}
	if err := putProgress(ctx, tx, locked.reader, nil); err != nil {
		return err
	}
	return definitions.Put(ctx, tx, locked.row, nil)
}

// DropAll removes a database's sinks.
func DropAll(ctx context.Context, tx *storage.Tx, database schema.ID) error {
	view := tx.View()
	defer view.Close()
	return definitions.Scan(view, definitions.Key(types.NewInt(int64(database))), func(row table.Row) error {
		return Drop(ctx, tx, Name{database, row.Values[1].Str()})
	})
}

// PauseAll pauses the sinks of all databases, and returns their number.
func PauseAll(ctx context.Context, tx *storage.Tx) (count int, err error) {
	view := tx.View()
	defer view.Close()
	err = definitions.Scan(view, definitions.Key(), func(row table.Row) error {
		count++
		name := Name{schema.ID(row.Values[0].Int()), row.Values[1].Str()}
		return SetPaused(ctx, tx, name, true)
	})
	return count, err
}
