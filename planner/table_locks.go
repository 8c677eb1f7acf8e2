package planner

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/storage/lock"
)

// lock has the statement lock an object. A stronger mode takes the place of a weaker one,
// since a statement that held the one while it waited for the other could deadlock.
func (b *binder) lock(object schema.Object, mode lock.Mode) {
	id := object.Head().ID
	for i, listed := range b.plan.Locks {
		switch {
		case listed.Table != id:
		case listed.Mode.Covers(mode):
			return
		case mode.Covers(listed.Mode):
			b.plan.Locks[i].Mode = mode
			return
		}
	}
	b.plan.Locks = append(b.plan.Locks, plan.TableLock{Table: id, Mode: mode})
}

// lockTables binds LOCK.
func (b *binder) lockTables(stmt *pg.LockStmt) (plan.Statement, error) {
	mode := lock.AccessShare << (stmt.Mode - 1) // the grammar numbers the modes from 1
	for _, node := range stmt.Relations {
		ref, err := b.reference(node.GetRangeVar())
		if err != nil {
			return nil, err
		}
		ref.offset = -1
		if err := b.lockRelation(ref, mode); err != nil {
			return nil, err
		}
	}
	b.plan.Tag = "LOCK TABLE"
	return &plan.LockTables{NoWait: stmt.Nowait}, nil
}

// privilegesToLock returns those of which a LOCK needs one.
func privilegesToLock(mode lock.Mode) schema.Privileges {
	const changes = schema.Update | schema.Delete | schema.Truncate
	switch mode {
	case lock.AccessShare:
		return schema.Select
	case lock.RowExclusive:
		return schema.Insert | changes
	}
	return changes
}

// lockRelation locks a table, or a view with all that it reads.
func (b *binder) lockRelation(ref reference, mode lock.Mode) error {
	object, _ := b.find(ref)
	if object != nil {
		b.needBeneath(object, privilegesToLock(mode))
	}
	if _, isView := object.(*schema.View); !isView || object.Head().Database == schema.Shared {
		_, err := b.userTable(ref, mode)
		return err
	}
	for _, relation := range b.Catalog.Beneath([]schema.Object{object}) {
		if relation != nil && relation.Head().Database != schema.Shared {
			b.lock(relation, mode)
		}
	}
	return nil
}

// editLocked is edit under a lock in mode, which is at least ShareUpdateExclusive.
func (d *definer) editLocked(table *schema.Table, mode lock.Mode) *tableEdit {
	d.lock(table, mode)
	edit := d.edit(table)
	if mode == lock.ShareUpdateExclusive {
		// That mode lets a GRANT run, which also replaces the definition. Both lock the name.
		d.plan.Names = append(d.plan.Names, table.Name)
		edit.Concurrent = true
	}
	return edit
}

// alterTableMode returns the mode that PostgreSQL takes for an ALTER TABLE.
func alterTableMode(stmt *pg.AlterTableStmt) lock.Mode {
	mode := lock.ShareUpdateExclusive
	for _, node := range stmt.Cmds {
		mode = max(mode, commandMode(node.GetAlterTableCmd()))
	}
	return mode
}

func commandMode(command *pg.AlterTableCmd) lock.Mode {
	switch command.Subtype {
	case pg.AlterTableType_AT_ValidateConstraint, pg.AlterTableType_AT_SetStatistics,
		pg.AlterTableType_AT_SetOptions, pg.AlterTableType_AT_ResetOptions,
		pg.AlterTableType_AT_ClusterOn, pg.AlterTableType_AT_DropCluster:
		return lock.ShareUpdateExclusive
	case pg.AlterTableType_AT_SetRelOptions, pg.AlterTableType_AT_ResetRelOptions:
		if !slices.ContainsFunc(command.Def.GetList().GetItems(), isUserCatalogTable) {
			return lock.ShareUpdateExclusive
		}
	case pg.AlterTableType_AT_EnableTrigAll, pg.AlterTableType_AT_DisableTrigAll,
		pg.AlterTableType_AT_EnableTrigUser, pg.AlterTableType_AT_DisableTrigUser:
		return lock.ShareRowExclusive
	case pg.AlterTableType_AT_AddConstraint:
		if command.Def.GetConstraint().Contype == pg.ConstrType_CONSTR_FOREIGN {
			return lock.ShareRowExclusive
		}
	}
	return lock.AccessExclusive
}

func isUserCatalogTable(option *pg.Node) bool {
	return option.GetDefElem().Defname == "user_catalog_table"
}
