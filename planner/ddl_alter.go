package planner

import (
	"cmp"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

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

func (d *definer) alterTable(stmt *pg.AlterTableStmt) error {
	d.plan.Tag = "ALTER " + featureName(stmt.Objtype.String())
	if stmt.Objtype == pg.ObjectType_OBJECT_VIEW || stmt.Objtype == pg.ObjectType_OBJECT_TABLE && d.namesView(stmt.Relation) {
		return d.alterView(stmt)
	}
	if stmt.Objtype != pg.ObjectType_OBJECT_INDEX && relationKinds[stmt.Objtype] == "" {
		return sqlerr.Unsupported("%s", d.plan.Tag)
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
	for current := dropPass; current <= lastPass; current++ {
		if current == keyPass {
			err = edit.addConstraints(edit.columnConstraints)
		}
		for _, node := range stmt.Cmds {
			if command := node.GetAlterTableCmd(); err == nil && passOf(command) == current {
				d.cascade = d.cascade || command.Behavior == pg.DropBehavior_DROP_CASCADE
				err = edit.alter(command)
			}
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// checkRestrictedDrops keeps one command's CASCADE from covering another's drop, as dependents
// are settled for the whole statement. The drops without CASCADE may take only what the others do.
func (d *definer) checkRestrictedDrops(stmt *pg.AlterTableStmt) error {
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
	try := func(commands []*pg.Node) ([]casualty, error) {
		trial := &definer{binder: newBinder(d.Request)}
		_, err := trial.conclude(trial.alterTable(&pg.AlterTableStmt{Relation: stmt.Relation, Objtype: stmt.Objtype, Cmds: commands}))
		return trial.casualties, err
	}
	allowed, err := try(cascading)
	if err != nil {
		return err
	}
	lost, err := try(restricted)
	for _, c := range lost {
		if !slices.ContainsFunc(allowed, func(other casualty) bool { return other.what == c.what }) {
			return err
		}
	}
	return nil
}

// alterOtherRelation checks commands for an index or a sequence, which ALTER TABLE also takes.
func (d *definer) alterOtherRelation(stmt *pg.AlterTableStmt, object schema.Object, isIndex bool) error {
	_, isSequence := object.(*schema.Sequence)
	switch name := stmt.Relation.Relname; {
	case stmt.Objtype == pg.ObjectType_OBJECT_SEQUENCE && !isSequence:
		return notSequence(name)
	case stmt.Objtype == pg.ObjectType_OBJECT_INDEX && !isIndex:
		return sqlerr.New(sqlerr.WrongObjectType, "\"%s\" is not an index", name)
	}
	var parameters map[string]parameter
	if isIndex {
		parameters = indexParameters
	}
	for _, node := range stmt.Cmds {
		command := node.GetAlterTableCmd()
		if command.Subtype == pg.AlterTableType_AT_ChangeOwner {
			if err := d.changeOtherOwner(object, stmt.Relation.Relname, command.Newowner); err != nil {
				return err
			}
			continue
		}
		action := featureName(command.Subtype.String())
		switch tuned, err := tuneRelation(command, parameters); {
		case !tuned && stmt.Objtype == pg.ObjectType_OBJECT_TABLE && passOf(command) != lastPass && command.Subtype != pg.AlterTableType_AT_ColumnDefault:
			return sqlerr.New(sqlerr.WrongObjectType, "ALTER action %s cannot be performed on relation \"%s\"", action, stmt.Relation.Relname)
		case !tuned:
			return sqlerr.Unsupported("%s ... %s", d.plan.Tag, action)
		case err != nil:
			return err
		}
	}
	return nil
}

// changeOtherOwner is OWNER TO for a sequence, or for an index, which stays its table's owner's.
func (d *definer) changeOtherOwner(object schema.Object, name string, to *pg.RoleSpec) error {
	table, isIndex := object.(*schema.Table)
	if !isIndex {
		return d.changeOwner(object, to)
	}
	owner, err := d.role(to)
	if err == nil && owner.ID != table.OwnerID() {
		d.plan.Warnings = append(d.plan.Warnings, sqlerr.New(sqlerr.WrongObjectType, "cannot change owner of index \"%s\"", name).
			WithHint("Change the ownership of the index's table, instead."))
	}
	return err
}

func (t *tableEdit) alter(command *pg.AlterTableCmd) error {
	switch command.Subtype {
	case pg.AlterTableType_AT_ChangeOwner:
		return t.changeOwner(t.Old, command.Newowner)
	case pg.AlterTableType_AT_AddColumn:
		def := command.Def.GetColumnDef()
		if t.New.OrdinalOf(def.Colname) >= 0 {
			return t.skipOrFail(command, columnExists(t.New, def.Colname), sqlerr.DuplicateColumn)
		}
		keys, err := t.addColumn(def)
		t.columnConstraints = append(t.columnConstraints, keys...)
		return err
	case pg.AlterTableType_AT_AddConstraint:
		if c := command.Def.GetConstraint(); c.Indexname != "" {
			return t.adoptIndex(c)
		} else if err := t.addConstraints([]*pg.Constraint{c}); err != nil {
			return sqlerr.From(err).Unplaced()
		}
		return nil
	case pg.AlterTableType_AT_DropConstraint:
		if !t.New.HasConstraint(command.Name) {
			return t.skipOrFail(command, t.errNoConstraint(command.Name), sqlerr.SuccessfulCompletion)
		}
		t.dropping = "constraint " + command.Name + " on table " + t.New.Name.Name
		t.dropConstraint(command.Name)
		return nil
	case pg.AlterTableType_AT_DisableTrigAll, pg.AlterTableType_AT_EnableTrigAll:
		t.New.TriggersDisabled = command.Subtype == pg.AlterTableType_AT_DisableTrigAll
		return nil
	case pg.AlterTableType_AT_ReplicaIdentity:
		return t.setReplicaIdentity(command.Def.GetReplicaIdentityStmt())
	case pg.AlterTableType_AT_ValidateConstraint:
		return t.validateConstraint(command.Name)
	case pg.AlterTableType_AT_AlterConstraint:
		return t.alterConstraint(command.Def.GetConstraint())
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
	t.notice(notice, "%s, skipping", err)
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
			return t.skipOrFail(command, t.errColumn(sqlerr.ObjectNotInPrerequisiteState, column, "is not a stored generated column"), sqlerr.SuccessfulCompletion)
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

// adoptIndex carries out ADD CONSTRAINT ... USING INDEX.
func (t *tableEdit) adoptIndex(c *pg.Constraint) error {
	if err := handles(c, "contype", "conname", "indexname", "deferrable", "initdeferred"); err != nil {
		return err
	}
	if err := t.checkAdoptable(c.Indexname); err != nil {
		return placed(err, c.Location)
	}
	i := t.New.IndexNamed(c.Indexname)
	index := &t.New.Indexes[i]
	index.Name = cmp.Or(c.Conname, index.Name)
	index.Constraint = true
	if index.Name != c.Indexname {
		t.notice(sqlerr.SuccessfulCompletion, "ALTER TABLE / ADD CONSTRAINT USING INDEX will rename index \"%s\" to \"%s\"", c.Indexname, index.Name)
	}
	primary := c.Contype == pg.ConstrType_CONSTR_PRIMARY
	if primary && t.New.PrimaryKey().Name != "" {
		return sqlerr.New(sqlerr.InvalidTableDefinition, "multiple primary keys for table \"%s\" are not allowed", t.New.Name.Name)
	}
	for i := 0; primary && i < len(index.Columns); i++ {
		t.New.Columns[t.New.Ordinal(index.Columns[i].ID)].NotNull = true
	}
	if c.Deferrable { // its entries have another form
		index.Rebuild()
		index.Unique = false
		index.Deferrable = true
		index.InitiallyDeferred = c.Initdeferred
		index.DeferrablePrimary = primary
	}
	if !primary || c.Deferrable {
		return nil
	}
	*t.New.Primary() = *index
	t.New.Indexes = slices.Delete(t.New.Indexes, i, i+1)
	t.rebuild()
	return nil
}

func (t *tableEdit) checkAdoptable(name string) error {
	i := t.New.IndexNamed(name)
	if holder := t.Catalog.Lookup(t.New.Sibling(name)); i < 0 && (holder == nil || holder == t.Old) {
		return sqlerr.New(sqlerr.UndefinedObject, "index \"%s\" does not exist", name)
	}
	if i < 0 {
		return sqlerr.New(sqlerr.ObjectNotInPrerequisiteState, "index \"%s\" does not belong to table \"%s\"", name, t.New.Name.Name)
	}
	index := &t.New.Indexes[i]
	var err *sqlerr.Error
	switch unusual := slices.IndexFunc(index.Columns, func(c schema.IndexColumn) bool { return c.Descending || c.NullsLow }); {
	case index.Constraint:
		return sqlerr.New(sqlerr.ObjectNotInPrerequisiteState, "index \"%s\" is already associated with a constraint", name)
	case !index.Unique:
		err = sqlerr.New(sqlerr.WrongObjectType, "\"%s\" is not a unique index", name)
	case index.Covers(0):
		err = sqlerr.New(sqlerr.WrongObjectType, "index \"%s\" contains expressions", name)
	case index.Where != nil:
		err = sqlerr.New(sqlerr.WrongObjectType, "\"%s\" is a partial index", name)
	case unusual >= 0:
		err = sqlerr.New(sqlerr.WrongObjectType, "index \"%s\" column number %d does not have default sorting behavior", name, unusual+1)
	default:
		return nil
	}
	return err.WithDetail("Cannot create a primary key or unique constraint using such an index.")
}
