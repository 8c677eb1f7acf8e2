package changelog

import (
	"context"

	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/storage"
)

// Portable is what ENABLE CDC has done, as a dump holds it, so its tags must stay readable.
type Portable struct {
	// All captures every table but those in Tables.
	All    bool                 `json:"all,omitempty"`
	Tables []schema.PortableRef `json:"tables,omitempty"`
	// Retention is nil for the default.
	Retention *schema.Retention `json:"retention,omitempty"`
}

// Configured reports whether ENABLE CDC has left a database other than as it was made.
func Configured(catalog *schema.Catalog, database schema.ID) bool {
	enabled := catalog.Enabled(database)
	return enabled != nil && (enabled.All || len(enabled.Tables) > 0 || *enabled.Retention != schema.DefaultRetention)
}

// Export returns the capture of a database that is Configured, and the tables that it covers.
func Export(catalog *schema.Catalog, database schema.ID) (Portable, []schema.Object) {
	enabled := catalog.Enabled(database)
	p := Portable{All: enabled.All, Tables: catalog.ExportAll(enabled.Tables)}
	if *enabled.Retention != schema.DefaultRetention {
		p.Retention = enabled.Retention
	}
	return p, catalog.Covered(enabled)
}

// Import adds to what a database captures, from after tx's commit. It takes the rights that ENABLE CDC does.
func Import(ctx context.Context, tx *storage.Tx, in schema.Importer, p Portable) error {
	tables, err := in.Tables(p.Tables)
	if err != nil {
		return err
	}
	if err := p.authorize(in, tables); err != nil {
		return err
	}
	enable := Toggle{Database: in.Database, On: true, Capacity: -1, MaxBytes: -1}
	if r := p.Retention; r != nil {
		if r.Capacity < 1 || r.MaxBytes < 1 {
			return sqlerr.New(sqlerr.InvalidParameterValue, "capacity and max_bytes must be at least 1")
		}
		enable.Capacity = r.Capacity
		enable.MaxBytes = r.MaxBytes
	}
	if !p.All {
		enable.Tables = append([]schema.TableRef{}, tables...) // as nil would mean all
	}
	previous, err := lockEnabled(ctx, tx, in.Database)
	if err != nil {
		return err
	}
	if err := enable.Apply(ctx, tx); err != nil {
		return err
	}
	id := tx.Catalog().Enabled(in.Database).ID
	if previous.ID == id {
		tx.PostponeCapture(id, previous)
	} else {
		tx.PostponeCapture(id, nil)
	}
	if p.All && tables != nil {
		return Toggle{Database: in.Database, Tables: tables, Capacity: -1, MaxBytes: -1}.Apply(ctx, tx)
	}
	return nil
}

func (p Portable) authorize(in schema.Importer, tables []schema.TableRef) error {
	database := in.Catalog.Object(in.Database)
	if p.All || p.Retention != nil || in.Rights.Owns(database) {
		return in.Rights.RequireOwner(database)
	}
	for _, table := range in.Catalog.Referents(tables) {
		if err := in.Rights.RequireOwner(table); err != nil {
			return err
		}
	}
	return nil
}

// Reset undoes all that ENABLE CDC has done in a database, as part of tx.
func Reset(ctx context.Context, tx *storage.Tx, database schema.ID) error {
	defaults := schema.DefaultRetention
	return Toggle{Database: database, Capacity: defaults.Capacity, MaxBytes: defaults.MaxBytes}.Apply(ctx, tx)
}
