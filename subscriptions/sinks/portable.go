package sinks

import (
	"context"
	"errors"
	"strings"

	"github.com/eddydb/eddy/executor/table"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/types"
	"github.com/eddydb/eddy/storage"
)

// Portable is a sink as a dump holds it, so its tags must stay readable.
type Portable struct {
	Name string `json:"name"`
	// Tables is nil for all.
	Tables  []schema.PortableRef `json:"tables,omitempty"`
	Options Options              `json:"options"`
}

// Names lists a database's sinks.
func Names(view *storage.View, database schema.ID) (names []string, err error) {
	err = definitions.Scan(view, definitions.Key(types.NewInt(int64(database))), func(row table.Row) error {
		names = append(names, row.Values[1].Str())
		return nil
	})
	return names, err
}

// Export returns a sink that is in the view, and the tables that it captures.
func Export(view *storage.View, name Name) (Portable, []schema.Object, error) {
	stored, err := view.Get(name.key())
	if err != nil {
		return Portable{}, nil, err
	}
	d, err := decodeDefinition(definitions.Decode(stored))
	if err != nil {
		return Portable{}, nil, err
	}
	reader := view.Catalog.Object(d.reader).(*schema.Capture)
	p := Portable{Name: name.Name, Tables: view.Catalog.ExportAll(reader.Tables), Options: d.options}
	return p, view.Catalog.Covered(reader), nil
}

// HasSecret reports whether the sink has a signing key, or an endpoint. Any URL may hold a token, in its path too.
func (p Portable) HasSecret() bool {
	secret := p.Options["secret"]
	return p.Options["endpoint"] != stdoutEndpoint || secret != "" && !strings.EqualFold(secret, none)
}

// Import creates a sink, paused, that starts after tx's commit. The files that it names need not be there yet.
func Import(ctx context.Context, tx *storage.Tx, in schema.Importer, p Portable) error {
	tables, err := in.Tables(p.Tables)
	if err != nil {
		return err
	}
	if _, given := p.Options["endpoint"]; !given {
		return badOption("endpoint", errors.New("is missing"))
	}
	locked, err := add(ctx, tx, Name{in.Database, p.Name}, tables, p.Options)
	if err != nil {
		return err
	}
	locked.paused = true
	tx.PostponeCapture(locked.reader, nil)
	return locked.save(ctx)
}
