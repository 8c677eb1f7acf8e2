package executor

import (
	"github.com/eddydb/eddy/executor/table"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/storage"
)

// The change log knows a partition's rows as its root's. So a partition that is attached brings inserts, and one that is
// detached, emptied or dropped brings deletes. Where DDL changes all of a root's rows, they are logged anew, after a truncate.

// inPartitionTree reports whether logDepartures and logArrivals see to a change's events.
func (r *redefinition) inPartitionTree() bool {
	return r.Old != nil && (r.ChangesRoot || r.Old.IsPartition() || r.Old.IsPartitioned())
}

// replacesRoot reports whether none of the rows that the log knows by a table's name stay as they are.
func (r *redefinition) replacesRoot() bool {
	return r.inPartitionTree() && !r.Old.IsPartition() && (r.ChangesRoot || r.Rows == nil || r.classify() != keepsRows)
}

// logDepartures must be called before the new definitions take effect.
func logDepartures(f *frame, changes []redefinition) error {
	catalog := f.tx.Catalog()
	replaced := map[schema.ID]bool{}
	for _, r := range changes {
		if !r.replacesRoot() {
			continue
		}
		replaced[r.Old.ID] = true
		hasRows, err := f.tx.HasRows(r.Old)
		if hasRows || err == nil && r.New != nil && r.Rows == nil {
			f.tx.NoteConverted(r.Old.ID)
			err = f.tx.Record(r.Old, storage.Truncate, nil, nil)
		}
		if err != nil {
			return err
		}
	}
	for _, r := range changes {
		departs := r.inPartitionTree() && (r.ChangesRoot || r.New == nil || r.Rows == nil)
		if departs && !replaced[catalog.Root(r.Old).ID] {
			if err := logRows(f, catalog, r.Old, storage.Delete); err != nil {
				return err
			}
		}
	}
	return nil
}

// logArrivals must be called after the new definitions have taken effect.
func logArrivals(f *frame, changes []redefinition) error {
	for _, r := range changes {
		if r.New == nil || !r.ChangesRoot && !r.replacesRoot() {
			continue
		}
		catalog := f.tx.Catalog()
		tables := []*schema.Table{catalog.Object(r.Old.ID).(*schema.Table)}
		if !r.ChangesRoot { // or else each partition has a change of its own
			tables = catalog.Leaves(tables[0])
		}
		for _, table := range tables {
			if err := logRows(f, catalog, table, storage.Insert); err != nil {
				return err
			}
		}
	}
	return nil
}

// logRows records that the rows which a table itself holds have come to its root, or have gone from it.
func logRows(f *frame, catalog *schema.Catalog, table *schema.Table, op storage.Op) error {
	if table.IsPartitioned() || table.Temporary() {
		return nil
	}
	if hasRows, err := f.tx.HasRows(table); !hasRows {
		return err
	}
	for _, above := range catalog.PartitionPath(table) {
		f.tx.NoteConverted(above.ID)
	}
	if root := catalog.Root(table); !f.tx.Captures(root) {
		f.tx.SkipRecording(root.ID)
		return nil
	}
	return f.tx.Recorder(catalog, table).RecordAll(op)
}

// checkDetached fails if a row refers to one that has left its table with a partition.
func (r *redefinition) checkDetached(f *frame) error {
	catalog := f.tx.Catalog()
	for _, id := range r.DetachedFrom {
		for _, key := range catalog.Referrers(id) {
			err := table.Validate(f.Context.Cancel, f.tx, key, &f.Context.Env)
			if sqlerr.Is(err, sqlerr.ForeignKeyViolation) {
				const message = "removing partition \"%s\" violates foreign key constraint \"%s\""
				return sqlerr.New(sqlerr.ForeignKeyViolation, message, r.Old.Name.Name, key.Name)
			}
			if err != nil {
				return err
			}
		}
	}
	return nil
}
