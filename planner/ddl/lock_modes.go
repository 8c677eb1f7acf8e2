package ddl

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/eddydb/eddy/storage/lock"
)

// alterTableMode returns the mode that PostgreSQL takes for an ALTER TABLE.
func alterTableMode(stmt *pg.AlterTableStmt) lock.Mode {
	mode := lock.ShareUpdateExclusive
	for _, node := range stmt.Cmds {
		mode = max(mode, commandMode(node.GetAlterTableCmd()))
	}
	return mode
}

func commandMode(command *pg.AlterTableCmd) lock.Mode {
	if triggerFirings[command.Subtype] != "" {
		return lock.ShareRowExclusive
	}
	switch command.Subtype {
	case pg.AlterTableType_AT_ValidateConstraint, pg.AlterTableType_AT_SetStatistics,
		pg.AlterTableType_AT_SetOptions, pg.AlterTableType_AT_ResetOptions,
		pg.AlterTableType_AT_ClusterOn, pg.AlterTableType_AT_DropCluster, pg.AlterTableType_AT_AttachPartition:
		return lock.ShareUpdateExclusive
	case pg.AlterTableType_AT_SetRelOptions, pg.AlterTableType_AT_ResetRelOptions:
		if !slices.ContainsFunc(command.Def.GetList().GetItems(), isUserCatalogTable) {
			return lock.ShareUpdateExclusive
		}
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
