package ddl

import (
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/eddydb/eddy/planner/bind/lookup"
	"github.com/eddydb/eddy/planner/syntax"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/storage/lock"
)

// triggerDefiner plans the statements about triggers.
type triggerDefiner struct{ *definer }

// triggerDefinition plans a statement about a trigger, and reports whether node is one.
func (d *triggerDefiner) triggerDefinition(node *pg.Node) (planned bool, err error) {
	const trigger = pg.ObjectType_OBJECT_TRIGGER
	switch {
	case node.GetCreateTrigStmt() != nil:
		err = d.createTrigger(node.GetCreateTrigStmt())
	case node.GetDropStmt().GetRemoveType() == trigger:
		err = d.dropTrigger(node.GetDropStmt())
	case node.GetRenameStmt().GetRenameType() == trigger:
		err = d.renameTrigger(node.GetRenameStmt())
	case node.GetCommentStmt().GetObjtype() == trigger:
		err = d.commentOnTrigger(node.GetCommentStmt())
	default:
		return false, nil
	}
	return true, err
}

// triggerRelation returns a relation that can have triggers.
func (d *triggerDefiner) triggerRelation(node *pg.RangeVar) (schema.Object, error) {
	object, isIndex, err := d.relationNamed(node, false)
	switch {
	case err != nil:
		return nil, err
	case isIndex || !lookup.IsRelation(object) || schema.IsMaterialized(object):
		return nil, sqlerr.New(sqlerr.WrongObjectType, "relation \"%s\" cannot have triggers", node.Relname)
	case object.Head().Database == schema.Shared:
		return nil, sqlerr.Denied("permission denied: \"%s\" is a system catalog", node.Relname)
	}
	return object, nil
}

// editTriggers returns the triggers in the new definition of a table or a view.
func (d *definer) editTriggers(relation schema.Object, mode lock.Mode) *[]schema.Trigger {
	if table, ok := relation.(*schema.Table); ok {
		return &d.editLocked(table, mode).New.Triggers
	}
	return &d.views.editView(relation.(*schema.View)).Triggers
}

// changeTriggers is editTriggers for a change that a table's partitions must follow.
func (d *definer) changeTriggers(relation schema.Object, mode lock.Mode, change func(*[]schema.Trigger) error) error {
	triggers := d.editTriggers(relation, mode)
	if table, ok := relation.(*schema.Table); ok {
		return d.edit(table).withChildren(false, func() error { return change(triggers) })
	}
	return change(triggers)
}

func sortTriggers(triggers []schema.Trigger) {
	slices.SortFunc(triggers, func(a, b schema.Trigger) int { return strings.Compare(a.Name, b.Name) })
}

func errTriggerExists(name string, relation schema.Object) error {
	return sqlerr.New(sqlerr.DuplicateObject, "trigger \"%s\" for relation \"%s\" already exists", name, relation.Head().Name.Name)
}

func errNoTrigger(name, relation string) error {
	return sqlerr.New(sqlerr.UndefinedObject, "trigger \"%s\" for table \"%s\" does not exist", name, relation)
}

// ownTrigger returns a relation that the statement will change, and the position of one of its triggers.
func (d *triggerDefiner) ownTrigger(node *pg.RangeVar, name string) (schema.Object, int, error) {
	relation, err := d.triggerRelation(node)
	if err != nil {
		return nil, 0, err
	}
	position := schema.TriggerNamed(schema.TriggersOf(relation), name)
	if position < 0 {
		return nil, 0, errNoTrigger(name, node.Relname)
	}
	return relation, position, d.mustOwn(relation)
}

// splitPartName takes apart the list in which a DROP or a COMMENT has a relation and then its trigger or policy.
func splitPartName(list *pg.Node) (*pg.RangeVar, string) {
	parts := append([]string{"", ""}, syntax.Words(list.GetList().Items)...)
	parts = parts[len(parts)-4:]
	return &pg.RangeVar{Catalogname: parts[0], Schemaname: parts[1], Relname: parts[2], Location: -1}, parts[3]
}

func (d *triggerDefiner) dropTrigger(stmt *pg.DropStmt) error {
	d.Plan.Tag = "DROP TRIGGER"
	node, name := splitPartName(stmt.Objects[0])
	relation, position, err := d.ownTrigger(node, name)
	if err != nil {
		return d.skipMissingPart(stmt, "trigger", err)
	}
	return d.changeTriggers(relation, lock.AccessExclusive, func(triggers *[]schema.Trigger) error {
		*triggers = slices.Delete(*triggers, position, position+1)
		return nil
	})
}

// skipMissingPart is IF EXISTS for the error of looking a trigger or a policy up.
func (d *definer) skipMissingPart(stmt *pg.DropStmt, kind string, err error) error {
	node, name := splitPartName(stmt.Objects[0])
	switch {
	case !stmt.MissingOk:
		return err
	case sqlerr.Is(err, sqlerr.UndefinedObject):
		written := strings.TrimPrefix(node.Schemaname+"."+node.Relname, ".")
		d.Notice(sqlerr.SuccessfulCompletion, "%s \"%s\" for relation \"%s\" does not exist, skipping", kind, name, written)
	case sqlerr.Is(err, sqlerr.UndefinedTable), sqlerr.Is(err, sqlerr.InvalidSchemaName):
		d.Notice(sqlerr.SuccessfulCompletion, "%s, skipping", err)
	default:
		return err
	}
	return nil
}

func (d *triggerDefiner) renameTrigger(stmt *pg.RenameStmt) error {
	d.Plan.Tag = "ALTER TRIGGER"
	relation, position, err := d.ownTrigger(stmt.Relation, stmt.Subname)
	if err != nil || stmt.Newname == stmt.Subname {
		return err
	}
	triggers := schema.TriggersOf(relation)
	table, isTable := relation.(*schema.Table)
	if schema.TriggerNamed(triggers, stmt.Newname) >= 0 || isTable && triggers[position].Constraint && table.HasConstraint(stmt.Newname) {
		return errTriggerExists(stmt.Newname, relation)
	}
	return d.changeTriggers(relation, lock.AccessExclusive, func(triggers *[]schema.Trigger) error {
		(*triggers)[position].Name = stmt.Newname
		sortTriggers(*triggers)
		return nil
	})
}

func (d *triggerDefiner) commentOnTrigger(stmt *pg.CommentStmt) error {
	d.Plan.Tag = "COMMENT"
	relation, position, err := d.ownTrigger(splitPartName(stmt.Object))
	if err == nil {
		(*d.editTriggers(relation, lock.ShareUpdateExclusive))[position].Comment = stmt.Comment
	}
	return err
}

// triggerFirings has the commands of ALTER TABLE that enable and disable triggers.
var triggerFirings = map[pg.AlterTableType]schema.Firing{
	pg.AlterTableType_AT_EnableTrig:        schema.FiresOnOrigin,
	pg.AlterTableType_AT_EnableTrigAll:     schema.FiresOnOrigin,
	pg.AlterTableType_AT_EnableTrigUser:    schema.FiresOnOrigin,
	pg.AlterTableType_AT_EnableAlwaysTrig:  schema.FiresAlways,
	pg.AlterTableType_AT_EnableReplicaTrig: schema.FiresOnReplica,
	pg.AlterTableType_AT_DisableTrig:       schema.FiresNever,
	pg.AlterTableType_AT_DisableTrigAll:    schema.FiresNever,
	pg.AlterTableType_AT_DisableTrigUser:   schema.FiresNever,
}

// setFiring carries out one of triggerFirings. ALL also turns the table's foreign keys on or off.
func (t *tableEdit) setFiring(command *pg.AlterTableCmd) error {
	firing := triggerFirings[command.Subtype]
	if isForAllTriggers(command) {
		t.New.TriggersDisabled = firing == schema.FiresNever
	}
	if command.Name != "" && schema.TriggerNamed(t.New.Triggers, command.Name) < 0 {
		return errNoTrigger(command.Name, t.New.Name.Name)
	}
	for i, trigger := range t.New.Triggers {
		if command.Name == "" || command.Name == trigger.Name {
			t.New.Triggers[i].Firing = firing
		}
	}
	return nil
}

func isForAllTriggers(command *pg.AlterTableCmd) bool {
	return command.Subtype == pg.AlterTableType_AT_EnableTrigAll || command.Subtype == pg.AlterTableType_AT_DisableTrigAll
}

// dropTriggersOn drops the triggers that name a column, as dependents of it.
func (t *tableEdit) dropTriggersOn(column schema.Column) {
	t.New.Triggers = slices.DeleteFunc(t.New.Triggers, func(trigger schema.Trigger) bool {
		if trigger.Reads(column.ID) && trigger.CopyOf == 0 {
			t.drops.noteCascade("trigger "+trigger.Name+" on "+t.describeObject(t.Old),
				"column "+column.Name+" of "+t.describeObject(t.Old))
		}
		return trigger.Reads(column.ID)
	})
}

// checkTriggersOn refuses to change the type of a column that a trigger names.
func (t *tableEdit) checkTriggersOn(column *schema.Column) error {
	for _, trigger := range t.New.Triggers {
		if trigger.Reads(column.ID) {
			return sqlerr.New(sqlerr.FeatureNotSupported, "cannot alter type of a column used in a trigger definition").
				WithDetail("trigger %s on %s depends on column \"%s\"", trigger.Name, t.describeObject(t.Old), column.Name)
		}
	}
	return nil
}

// triggers drops those of a relation that use a dropped object. One goes with the table in its FROM without being asked.
func (r *partDropper) triggers(old, current schema.Object) {
	for _, trigger := range slices.Clone(schema.TriggersOf(current)) {
		if r.gone[trigger.From] != "" || r.usesDropped(trigger.Uses(), "trigger "+trigger.Name+" on "+r.describeObject(old), nil) {
			triggers := r.editTriggers(old, lock.AccessExclusive)
			*triggers = slices.DeleteFunc(*triggers, func(other schema.Trigger) bool { return other.ID == trigger.ID })
		}
	}
}
