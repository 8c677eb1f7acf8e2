package ddl

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/eddydb/eddy/planner/reloptions"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/storage/lock"
)

func (d *tableDefiner) createIndex(stmt *pg.IndexStmt) error {
	method, err := checkIndexMethod(stmt, false)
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
	if stmt.Concurrent && edit.Old.IsPartitioned() && !edit.Old.Temporary() {
		return sqlerr.New(sqlerr.FeatureNotSupported, "cannot create index on partitioned table \"%s\" concurrently", edit.Old.Name.Name)
	}
	d.needsIdle("CREATE INDEX", edit.Old)
	index, err := edit.indexes.index(stmt, method, "idx")
	if err != nil {
		return err
	}
	if stmt.Idxname != "" {
		if exists, err := d.exists(edit.New.Sibling(index.Name), stmt.IfNotExists); exists {
			d.edits = nil
			return err
		}
	}
	return edit.withChildren(!stmt.Relation.Inh, func() error { return edit.indexes.addIndex(index, "idx") })
}

// setIndexParameters carries out the SET and RESET among the commands of an ALTER INDEX, which have been checked.
func (d *tableDefiner) setIndexParameters(table *schema.Table, stmt *pg.AlterTableStmt) {
	position := table.IndexNamed(stmt.Relation.Relname)
	parameters := table.Indexes[position].Parameters
	for _, node := range stmt.Cmds {
		switch command := node.GetAlterTableCmd(); command.Subtype {
		case pg.AlterTableType_AT_SetRelOptions:
			parameters = reloptions.With(parameters, command.Def.GetList().Items)
		case pg.AlterTableType_AT_ResetRelOptions:
			parameters = reloptions.Without(parameters, command.Def.GetList().Items)
		}
	}
	if slices.Equal(parameters, table.Indexes[position].Parameters) {
		return
	}
	d.editLocked(table, lock.ShareUpdateExclusive).New.Indexes[position].Parameters = parameters
}
