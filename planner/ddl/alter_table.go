package ddl

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/eddydb/eddy/planner/bind"
	"github.com/eddydb/eddy/planner/indexing"
	"github.com/eddydb/eddy/planner/reloptions"
	"github.com/eddydb/eddy/planner/syntax"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/sqlerr"
)

// pass orders the commands of one ALTER TABLE as PostgreSQL does, wherever they are written.
type pass uint8

const (
	dropPass pass = iota
	typePass
	addColumnPass
	notNullPass
	keyPass
	constraintPass
	lastPass
)

func passOf(command *pg.AlterTableCmd) pass {
	switch command.Subtype {
	case pg.AlterTableType_AT_DropColumn, pg.AlterTableType_AT_DropConstraint, pg.AlterTableType_AT_DropNotNull,
		pg.AlterTableType_AT_DropIdentity, pg.AlterTableType_AT_DropExpression:
		return dropPass
	case pg.AlterTableType_AT_AlterColumnType:
		return typePass
	case pg.AlterTableType_AT_AddColumn:
		return addColumnPass
	case pg.AlterTableType_AT_SetNotNull:
		return notNullPass
	case pg.AlterTableType_AT_AddConstraint:
		if kind := command.Def.GetConstraint().Contype; kind == pg.ConstrType_CONSTR_PRIMARY || kind == pg.ConstrType_CONSTR_UNIQUE {
			return keyPass
		}
		return constraintPass
	case pg.AlterTableType_AT_ColumnDefault:
		if command.Def == nil {
			return dropPass
		}
		return constraintPass
	case pg.AlterTableType_AT_AddIdentity:
		return constraintPass
	}
	return lastPass
}

func (d *tableDefiner) alterTable(stmt *pg.AlterTableStmt) error {
	d.Plan.Tag = "ALTER " + syntax.FeatureName(stmt.Objtype.String())
	if stmt.Objtype == pg.ObjectType_OBJECT_VIEW || stmt.Objtype == pg.ObjectType_OBJECT_TABLE && d.Names.NamesView(stmt.Relation) {
		return d.views.alterView(stmt)
	}
	if d.materialized.namesMaterialized(stmt) {
		return d.materialized.alter(stmt)
	}
	if stmt.Objtype != pg.ObjectType_OBJECT_INDEX && relationKinds[stmt.Objtype] == "" {
		return sqlerr.Unsupported("%s", d.Plan.Tag)
	}
	object, isIndex, err := d.ownRelation(stmt.Relation, stmt.MissingOk)
	if object == nil {
		return err
	}
	if _, isTable := object.(*schema.Table); !isTable || isIndex || stmt.Objtype != pg.ObjectType_OBJECT_TABLE {
		return d.alterOtherRelation(stmt, object, isIndex)
	}
	if err := d.checkRestrictedDrops(stmt); err != nil {
		return err
	}
	edit, err := d.editNamed(stmt.Relation, alterTableMode(stmt), false)
	if err != nil {
		return err
	}
	d.needsIdle("ALTER TABLE", edit.Old)
	only := !stmt.Relation.Inh
	for current := dropPass; current <= lastPass; current++ {
		if current == keyPass {
			err = edit.withChildren(only, func() error { return edit.constraints.addConstraints(edit.columnConstraints) })
		}
		for _, node := range stmt.Cmds {
			if command := node.GetAlterTableCmd(); err == nil && passOf(command) == current {
				d.drops.cascade = d.drops.cascade || command.Behavior == pg.DropBehavior_DROP_CASCADE
				err = edit.alterWithChildren(command, only)
			}
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// checkRestrictedDrops keeps one command's CASCADE from covering another's drop, as dependents
// are found for the whole statement. The drops without CASCADE may take only what the others do.
func (d *tableDefiner) checkRestrictedDrops(stmt *pg.AlterTableStmt) error {
	var restricted, cascading []*pg.Node
	for _, node := range stmt.Cmds {
		switch command := node.GetAlterTableCmd(); {
		case command.Behavior == pg.DropBehavior_DROP_CASCADE:
			cascading = append(cascading, node)
		case command.Subtype == pg.AlterTableType_AT_DropColumn || command.Subtype == pg.AlterTableType_AT_DropConstraint:
			restricted = append(restricted, node)
		}
	}
	if cascading == nil || restricted == nil {
		return nil
	}
	try := func(commands []*pg.Node) ([]cascadedDrop, error) {
		trial := newDefiner(bind.New(d.Request))
		err := trial.tables.alterTable(&pg.AlterTableStmt{Relation: stmt.Relation, Objtype: stmt.Objtype, Cmds: commands})
		if err == nil {
			_, err = trial.finishDefinition()
		}
		return trial.drops.cascaded, err
	}
	allowed, err := try(cascading)
	if err != nil {
		return err
	}
	lost, err := try(restricted)
	for _, c := range lost {
		if !slices.ContainsFunc(allowed, func(other cascadedDrop) bool { return other.what == c.what }) {
			return err
		}
	}
	return nil
}

// alterOtherRelation checks commands for an index or a sequence, which ALTER TABLE also takes.
func (d *tableDefiner) alterOtherRelation(stmt *pg.AlterTableStmt, object schema.Object, isIndex bool) error {
	_, isSequence := object.(*schema.Sequence)
	switch name := stmt.Relation.Relname; {
	case stmt.Objtype == pg.ObjectType_OBJECT_SEQUENCE && !isSequence:
		return notSequence(name)
	case stmt.Objtype == pg.ObjectType_OBJECT_INDEX && !isIndex:
		return sqlerr.New(sqlerr.WrongObjectType, "\"%s\" is not an index", name)
	}
	var parameters map[string]reloptions.Parameter
	if isIndex {
		table := object.(*schema.Table)
		parameters = indexing.MethodOf(&table.Indexes[table.IndexNamed(stmt.Relation.Relname)]).Parameters
	}
	for _, node := range stmt.Cmds {
		command := node.GetAlterTableCmd()
		if command.Subtype == pg.AlterTableType_AT_ChangeOwner {
			if err := d.changeOtherOwner(object, stmt.Relation.Relname, command.Newowner); err != nil {
				return err
			}
			continue
		}
		if command.Subtype == pg.AlterTableType_AT_AttachPartition && stmt.Objtype == pg.ObjectType_OBJECT_INDEX {
			return d.attachIndex(object.(*schema.Table), stmt.Relation.Relname, command.Def.GetPartitionCmd())
		}
		action := syntax.FeatureName(command.Subtype.String())
		switch tuned, err := tuneRelation(command, parameters); {
		case !tuned && stmt.Objtype == pg.ObjectType_OBJECT_TABLE && isOnlyForTables(command):
			const message = "ALTER action %s cannot be performed on relation \"%s\""
			return sqlerr.New(sqlerr.WrongObjectType, message, action, stmt.Relation.Relname)
		case !tuned:
			return sqlerr.Unsupported("%s ... %s", d.Plan.Tag, action)
		case err != nil:
			return err
		}
	}
	if isIndex {
		d.setIndexParameters(object.(*schema.Table), stmt)
	}
	return nil
}

// changeOtherOwner is OWNER TO for a sequence, or for an index, which stays its table's owner's.
func (d *tableDefiner) changeOtherOwner(object schema.Object, name string, to *pg.RoleSpec) error {
	table, isIndex := object.(*schema.Table)
	if !isIndex {
		return d.owners.changeOwner(object, to)
	}
	owner, err := d.Names.Role(to)
	if err == nil && owner.ID != table.OwnerID() {
		d.Plan.Warnings = append(d.Plan.Warnings, sqlerr.New(sqlerr.WrongObjectType, "cannot change owner of index \"%s\"", name).
			WithHint("Change the ownership of the index's table, instead."))
	}
	return err
}

func (t *tableEdit) alterWithChildren(command *pg.AlterTableCmd, only bool) error {
	switch command.Subtype {
	case pg.AlterTableType_AT_AttachPartition, pg.AlterTableType_AT_DetachPartition, pg.AlterTableType_AT_DetachPartitionFinalize:
		return t.alterPartitions(command)
	case pg.AlterTableType_AT_AddInherit:
		return t.alterInherit(command.Def.GetRangeVar())
	case pg.AlterTableType_AT_DropInherit:
		return t.alterNoInherit(command.Def.GetRangeVar())
	}
	if err := t.withChildren(only, func() error { return t.alter(command) }); err != nil {
		return err
	}
	return t.alterDescendants(command, only)
}

func (t *tableEdit) alter(command *pg.AlterTableCmd) error {
	if triggerFirings[command.Subtype] != "" {
		return t.setFiring(command)
	}
	switch command.Subtype {
	case pg.AlterTableType_AT_ChangeOwner:
		return t.owners.changeOwner(t.Old, command.Newowner)
	case pg.AlterTableType_AT_AddColumn:
		def := command.Def.GetColumnDef()
		if t.New.OrdinalOf(def.Colname) >= 0 {
			return t.skipOrFail(command, columnExists(t.New, def.Colname), sqlerr.DuplicateColumn)
		}
		keys, err := t.addColumn(def)
		t.columnConstraints = append(t.columnConstraints, keys...)
		return err
	case pg.AlterTableType_AT_AddConstraint:
		c := command.Def.GetConstraint()
		if c.Indexname != "" {
			return t.indexes.adoptIndex(c)
		}
		if err := t.constraints.addConstraints([]*pg.Constraint{c}); err != nil {
			return sqlerr.From(err).Unplaced()
		}
		return nil
	case pg.AlterTableType_AT_DropConstraint:
		if !t.New.HasConstraint(command.Name) {
			return t.skipOrFail(command, t.constraints.errNoConstraint(command.Name), sqlerr.SuccessfulCompletion)
		}
		if i := schema.TriggerNamed(t.New.Triggers, command.Name); i >= 0 && t.New.Triggers[i].Constraint {
			const message = "cannot drop constraint %[1]s on table %[2]s because trigger %[1]s on table %[2]s requires it"
			return sqlerr.New(sqlerr.DependentObjectsStillExist, message, command.Name, t.New.Name.Name)
		}
		t.dropping = "constraint " + command.Name + " on table " + t.New.Name.Name
		t.constraints.dropConstraint(command.Name)
		return nil
	case pg.AlterTableType_AT_EnableRowSecurity, pg.AlterTableType_AT_DisableRowSecurity,
		pg.AlterTableType_AT_ForceRowSecurity, pg.AlterTableType_AT_NoForceRowSecurity:
		t.setRowSecurity(command.Subtype)
		return nil
	case pg.AlterTableType_AT_ReplicaIdentity:
		return t.indexes.setReplicaIdentity(command.Def.GetReplicaIdentityStmt())
	case pg.AlterTableType_AT_ValidateConstraint:
		return t.constraints.validateConstraint(command.Name)
	case pg.AlterTableType_AT_AlterConstraint:
		return t.constraints.alterConstraint(command.Def.GetConstraint())
	case pg.AlterTableType_AT_DropColumn, pg.AlterTableType_AT_ColumnDefault, pg.AlterTableType_AT_SetNotNull,
		pg.AlterTableType_AT_DropNotNull, pg.AlterTableType_AT_AlterColumnType, pg.AlterTableType_AT_DropExpression,
		pg.AlterTableType_AT_AddIdentity, pg.AlterTableType_AT_SetIdentity, pg.AlterTableType_AT_DropIdentity,
		pg.AlterTableType_AT_SetStatistics, pg.AlterTableType_AT_SetOptions, pg.AlterTableType_AT_ResetOptions,
		pg.AlterTableType_AT_SetStorage, pg.AlterTableType_AT_SetCompression:
		column, err := t.columnNamed(command.Name)
		if err == nil {
			return t.alterColumn(column, command)
		}
		if command.Subtype == pg.AlterTableType_AT_DropColumn {
			return t.skipOrFail(command, err, sqlerr.SuccessfulCompletion)
		}
		return err
	}
	return t.tune(command)
}

// skipOrFail turns err into a notice under IF EXISTS or IF NOT EXISTS.
func (t *tableEdit) skipOrFail(command *pg.AlterTableCmd, err error, notice sqlerr.Code) error {
	if !command.MissingOk {
		return err
	}
	t.Notice(notice, "%s, skipping", err)
	return nil
}

func (t *tableEdit) alterColumn(column *schema.Column, command *pg.AlterTableCmd) error {
	switch command.Subtype {
	case pg.AlterTableType_AT_DropColumn:
		return t.dropColumn(*column)
	case pg.AlterTableType_AT_ColumnDefault:
		if column.Identity != "" {
			return t.errColumn(sqlerr.SyntaxError, column, "is an identity column")
		}
		if column.Generated != nil {
			return t.errColumn(sqlerr.SyntaxError, column, "is a generated column")
		}
		if err := t.setDefault(column, command.Def); err != nil {
			return sqlerr.From(err).Unplaced()
		}
	case pg.AlterTableType_AT_SetNotNull:
		column.NotNull = true
	case pg.AlterTableType_AT_DropNotNull:
		if column.Identity != "" {
			return t.errColumn(sqlerr.SyntaxError, column, "is an identity column")
		}
		if t.New.PrimaryKey().Covers(column.ID) {
			return sqlerr.New(sqlerr.InvalidTableDefinition, "column \"%s\" is in a primary key", column.Name)
		}
		if slices.ContainsFunc(t.New.Indexes, func(i schema.Index) bool { return i.ReplicaIdentity && i.Covers(column.ID) }) {
			return sqlerr.New(sqlerr.InvalidTableDefinition, "column \"%s\" is in index used as replica identity", column.Name)
		}
		column.NotNull = false
	case pg.AlterTableType_AT_AlterColumnType:
		return t.changeType(column, command.Def.GetColumnDef())
	case pg.AlterTableType_AT_DropExpression:
		if column.Generated == nil {
			err := t.errColumn(sqlerr.ObjectNotInPrerequisiteState, column, "is not a stored generated column")
			return t.skipOrFail(command, err, sqlerr.SuccessfulCompletion)
		}
		column.Generated = nil
	case pg.AlterTableType_AT_AddIdentity:
		return t.addIdentity(column, command.Def.GetConstraint())
	case pg.AlterTableType_AT_SetIdentity:
		return t.setIdentity(column, command.Def.GetList().Items)
	case pg.AlterTableType_AT_DropIdentity:
		return t.dropIdentity(column, command)
	default:
		return tuneColumn(column, command)
	}
	return nil
}

// isOnlyForTables reports whether a command changes columns or constraints, which no other relation has.
func isOnlyForTables(command *pg.AlterTableCmd) bool {
	return passOf(command) != lastPass && command.Subtype != pg.AlterTableType_AT_ColumnDefault
}
