package ddl

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/eddydb/eddy/planner/bind/build"
	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/planner/syntax"
	"github.com/eddydb/eddy/sql/schema"
)

func (d *definer) statement(node *pg.Node) (plan.Statement, error) {
	switch n := node.Node.(type) { // these are bound even if they are only described
	case *pg.Node_SelectStmt:
		return d.tables.selectInto(node)
	case *pg.Node_CreateTableAsStmt:
		if n.CreateTableAsStmt.Objtype == pg.ObjectType_OBJECT_TABLE {
			return d.tables.createTableAs(n.CreateTableAsStmt)
		}
	case *pg.Node_CreatedbStmt:
		return d.databases.createDatabase(n.CreatedbStmt)
	case *pg.Node_DropdbStmt:
		return d.databases.dropDatabase(n.DropdbStmt)
	}
	d.Plan.Writes = true
	d.Plan.Transient = true
	if d.DescribeOnly {
		return &plan.Unplanned{}, nil
	}
	statement, err := d.publications.publication(node)
	if statement != nil || err != nil {
		return statement, err
	}
	return d.change(node)
}

// change plans a statement that takes no parameters and acts on the catalog.
func (d *definer) change(node *pg.Node) (plan.Statement, error) {
	d.Plan.Params = nil
	d.Body = nil
	d.IgnoresPolicies = true
	d.isDrop = node.GetDropStmt() != nil
	if err := d.roles.checkSharedRoleIsKept(node); err != nil {
		return nil, err
	}
	switch n := node.Node.(type) { // these have plan types of their own
	case *pg.Node_VacuumStmt:
		return d.maintenance.vacuum(n.VacuumStmt)
	case *pg.Node_CreateTableAsStmt:
		return d.materialized.create(n.CreateTableAsStmt)
	case *pg.Node_RefreshMatViewStmt:
		return d.materialized.refresh(n.RefreshMatViewStmt)
	case *pg.Node_CreateSchemaStmt:
		return d.schemas.createSchema(n.CreateSchemaStmt)
	case *pg.Node_DropRoleStmt:
		return d.roles.dropRoles(n.DropRoleStmt)
	case *pg.Node_DropOwnedStmt:
		return d.owners.dropOwned(n.DropOwnedStmt)
	}
	planned, err := d.accessDefinition(node)
	if !planned {
		planned, err = d.extensionDefinition(node)
	}
	if !planned {
		planned, err = searchDefiner{d}.searchDefinition(node)
	}
	if !planned {
		planned, err = d.typeDefinition(node)
	}
	if !planned {
		planned, err = d.routines.routineDefinition(node)
	}
	if !planned {
		planned, err = collationDefiner{d}.collationDefinition(node)
	}
	if !planned {
		planned, err = d.operators.operatorDefinition(node)
	}
	if !planned {
		planned, err = d.triggers.triggerDefinition(node)
	}
	if !planned {
		planned, err = d.statistics.statisticsDefinition(node)
	}
	if !planned {
		planned, err = policyDefiner{d}.policyDefinition(node)
	}
	if !planned {
		err = d.relationDefinition(node)
	}
	if err != nil {
		return nil, err
	}
	return d.finishDefinition()
}

// relationDefinition plans a statement about a table, an index, a view or a schema, and refuses any other.
func (d *definer) relationDefinition(node *pg.Node) (err error) {
	switch n := node.Node.(type) {
	case *pg.Node_CreateStmt:
		d.Plan.Tag = "CREATE TABLE"
		err = d.tables.createTable(n.CreateStmt)
	case *pg.Node_IndexStmt:
		d.Plan.Tag = "CREATE INDEX"
		err = d.tables.createIndex(n.IndexStmt)
	case *pg.Node_AlterTableStmt:
		err = d.tables.alterTable(n.AlterTableStmt)
	case *pg.Node_ReindexStmt:
		err = d.maintenance.reindex(n.ReindexStmt)
	case *pg.Node_RenameStmt:
		err = d.tables.rename(n.RenameStmt)
	case *pg.Node_DropStmt:
		err = d.drops.drop(n.DropStmt)
	case *pg.Node_ViewStmt:
		d.Plan.Tag = "CREATE VIEW"
		err = d.views.createView(n.ViewStmt)
	case *pg.Node_AlterObjectSchemaStmt:
		err = d.schemas.setSchema(n.AlterObjectSchemaStmt)
	case *pg.Node_AlterOwnerStmt:
		err = d.owners.alterOwner(n.AlterOwnerStmt)
	case *pg.Node_CommentStmt:
		d.Plan.Tag = "COMMENT"
		err = d.comments.comment(n.CommentStmt)
	case *pg.Node_TruncateStmt:
		d.Plan.Tag = "TRUNCATE TABLE"
		err = d.tables.truncate(n.TruncateStmt)
	default:
		err = syntax.UnsupportedNode(node)
	}
	return err
}

// finishDefinition checks the statement's changes as a whole, adds those that follow from them, and returns them all.
func (d *definer) finishDefinition() (*plan.Define, error) {
	steps := []func() error{
		d.refuseUntrackedNames, d.refuseTemporaryUses, d.refuseBuiltin, d.admitAllRowTypes,
		d.drops.dropAllDependents, d.statistics.followTables, d.followRowTypes, d.lockCollations, d.owners.assignOwners,
	}
	for _, step := range steps {
		if err := step(); err != nil {
			return nil, err
		}
	}
	define := &plan.Define{Objects: d.objects, Idle: d.idle, Verb: d.verb, Standalone: d.standalone, Temporary: d.temporary}
	define.Triggers = d.truncateTriggers
	for _, edit := range d.edits {
		if err := edit.finish(); err != nil {
			return nil, err
		}
		define.Changes = append(define.Changes, edit.TableChange)
	}
	d.Plan.Needs = slices.DeleteFunc(d.Plan.Needs, d.isIdleNeed)
	return define, nil
}

// isIdleNeed reports whether a privilege is only for text that the statement stores, and does not evaluate.
func (d *definer) isIdleNeed(need plan.Need) bool {
	_, isRoutine := need.Object.(*schema.Routine)
	evaluates := func(edit *tableEdit) bool { return edit.Source != nil || isRoutine && edit.computesOnRows() }
	return !build.IsOnSchema(need) && !slices.ContainsFunc(d.edits, evaluates)
}

// accessDefinition plans a statement about roles, privileges or the settings that sessions start with,
// and reports whether node is one.
func (d *definer) accessDefinition(node *pg.Node) (planned bool, err error) {
	switch n := node.Node.(type) {
	case *pg.Node_CreateRoleStmt:
		d.Plan.Tag = "CREATE ROLE"
		err = d.roles.createRole(n.CreateRoleStmt)
	case *pg.Node_AlterRoleStmt:
		d.Plan.Tag = "ALTER ROLE"
		err = d.roles.alterRole(n.AlterRoleStmt)
	case *pg.Node_AlterRoleSetStmt:
		d.Plan.Tag = "ALTER ROLE"
		err = d.roles.alterRoleSetting(n.AlterRoleSetStmt)
	case *pg.Node_AlterDatabaseStmt:
		d.Plan.Tag = "ALTER DATABASE"
		err = d.databases.alterDatabase(n.AlterDatabaseStmt)
	case *pg.Node_AlterDatabaseSetStmt:
		d.Plan.Tag = "ALTER DATABASE"
		err = d.roles.alterDatabaseSetting(n.AlterDatabaseSetStmt)
	case *pg.Node_RenameStmt:
		if n.RenameStmt.RenameType != pg.ObjectType_OBJECT_ROLE {
			return false, nil
		}
		d.Plan.Tag = "ALTER ROLE"
		err = d.roles.renameRole(n.RenameStmt.Subname, n.RenameStmt.Newname)
	case *pg.Node_GrantRoleStmt:
		d.Plan.Tag = grantTag(n.GrantRoleStmt.IsGrant) + " ROLE"
		err = d.roles.grantRoles(n.GrantRoleStmt)
	case *pg.Node_GrantStmt:
		err = d.grants.grant(n.GrantStmt)
	case *pg.Node_AlterDefaultPrivilegesStmt:
		d.Plan.Tag = "ALTER DEFAULT PRIVILEGES"
		err = d.grants.alterDefaultPrivileges(n.AlterDefaultPrivilegesStmt)
	case *pg.Node_ReassignOwnedStmt:
		d.Plan.Tag = "REASSIGN OWNED"
		err = d.owners.reassignOwned(n.ReassignOwnedStmt)
	default:
		return false, nil
	}
	return true, err
}

// typeDefinition plans a statement about a sequence or a user's type, and reports whether node is one.
func (d *definer) typeDefinition(node *pg.Node) (planned bool, err error) {
	switch n := node.Node.(type) {
	case *pg.Node_CreateSeqStmt:
		d.Plan.Tag = "CREATE SEQUENCE"
		err = d.sequences.createSequence(n.CreateSeqStmt)
	case *pg.Node_AlterSeqStmt:
		d.Plan.Tag = "ALTER SEQUENCE"
		err = d.sequences.alterSequence(n.AlterSeqStmt)
	case *pg.Node_CreateEnumStmt:
		d.Plan.Tag = "CREATE TYPE"
		err = d.userTypes.createEnum(n.CreateEnumStmt)
	case *pg.Node_CompositeTypeStmt:
		d.Plan.Tag = "CREATE TYPE"
		err = d.userTypes.createComposite(n.CompositeTypeStmt)
	case *pg.Node_AlterTableStmt:
		if n.AlterTableStmt.Objtype != pg.ObjectType_OBJECT_TYPE {
			return false, nil
		}
		err = d.userTypes.alterComposite(n.AlterTableStmt)
	case *pg.Node_AlterEnumStmt:
		d.Plan.Tag = "ALTER TYPE"
		err = d.userTypes.alterEnum(n.AlterEnumStmt)
	case *pg.Node_CreateDomainStmt:
		d.Plan.Tag = "CREATE DOMAIN"
		err = d.userTypes.createDomain(n.CreateDomainStmt)
	case *pg.Node_AlterDomainStmt:
		d.Plan.Tag = "ALTER DOMAIN"
		err = d.userTypes.alterDomain(n.AlterDomainStmt)
	case *pg.Node_DropStmt:
		if !isTypeKind(n.DropStmt.RemoveType) && n.DropStmt.RemoveType != pg.ObjectType_OBJECT_SEQUENCE {
			return false, nil
		}
		err = d.userTypes.dropTypesOrSequences(n.DropStmt)
	case *pg.Node_RenameStmt:
		return d.userTypes.renameTypeOrSequence(n.RenameStmt)
	case *pg.Node_AlterOwnerStmt:
		if !isTypeKind(n.AlterOwnerStmt.ObjectType) {
			return false, nil
		}
		var object schema.Object
		object, err = d.userTypes.typeToAlter(n.AlterOwnerStmt.Object, n.AlterOwnerStmt.ObjectType)
		if err == nil {
			err = d.owners.changeOwner(object, n.AlterOwnerStmt.Newowner)
		}
	case *pg.Node_AlterObjectSchemaStmt:
		if !isTypeKind(n.AlterObjectSchemaStmt.ObjectType) {
			return false, nil
		}
		err = d.userTypes.moveType(n.AlterObjectSchemaStmt)
	default:
		return false, nil
	}
	return true, err
}

// routineDefinition plans a statement about a function or a procedure, and reports whether node is one.
func (d *routineDefiner) routineDefinition(node *pg.Node) (planned bool, err error) {
	switch n := node.Node.(type) {
	case *pg.Node_CreateFunctionStmt:
		return true, d.createRoutine(n.CreateFunctionStmt)
	case *pg.Node_AlterFunctionStmt:
		return true, d.alterRoutine(n.AlterFunctionStmt)
	case *pg.Node_RenameStmt:
		if isRoutineKind(n.RenameStmt.RenameType) {
			return true, d.renameRoutine(n.RenameStmt)
		}
	case *pg.Node_AlterObjectSchemaStmt:
		if isRoutineKind(n.AlterObjectSchemaStmt.ObjectType) {
			return true, d.moveRoutine(n.AlterObjectSchemaStmt)
		}
	case *pg.Node_AlterOwnerStmt:
		if isRoutineKind(n.AlterOwnerStmt.ObjectType) {
			return true, d.alterRoutineOwner(n.AlterOwnerStmt)
		}
	case *pg.Node_DropStmt:
		if isRoutineKind(n.DropStmt.RemoveType) {
			return true, d.dropRoutines(n.DropStmt)
		}
	}
	return false, nil
}
