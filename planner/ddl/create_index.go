package ddl

import (
	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/eddydb/eddy/storage/lock"
)

func (d *tableDefiner) createIndex(stmt *pg.IndexStmt) error {
	method, err := checkIndexMethod(stmt)
	if err != nil {
		return err
	}
	if stmt.Concurrent {
		d.standalone = "CREATE INDEX CONCURRENTLY"
	}
	// Share would let two builds run at once, and each replaces the table's whole definition.
	edit, err := d.editNamed(stmt.Relation, lock.ShareRowExclusive, false)
	if err == nil {
		err = d.mustCreateIn(d.Rights, edit.Old.Schema)
	}
	if err != nil {
		return err
	}
	d.needsIdle("CREATE INDEX", edit.Old)
	index, err := edit.indexes.index(stmt, method)
	if err != nil {
		return err
	}
	if stmt.Idxname != "" {
		if exists, err := d.exists(edit.New.Sibling(index.Name), stmt.IfNotExists); exists {
			d.edits = nil
			return err
		}
	}
	return edit.indexes.addIndex(index, "idx")
}
