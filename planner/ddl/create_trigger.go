package ddl

import (
	"cmp"
	"math/bits"
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/eddydb/eddy/planner/bind/scope"
	"github.com/eddydb/eddy/planner/syntax"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
	"github.com/eddydb/eddy/storage/lock"
)

// The bits of a CreateTrigStmt's timing.
const triggerBefore, triggerInstead = 1 << 1, 1 << 6

func (d *triggerDefiner) createTrigger(stmt *pg.CreateTrigStmt) error {
	d.Plan.Tag = "CREATE TRIGGER"
	relation, err := d.triggerRelation(stmt.Relation)
	if err != nil {
		return err
	}
	trigger := schema.Trigger{
		Name: stmt.Trigname, Timing: schema.After, Events: schema.Events(stmt.Events), ForEachRow: stmt.Row,
		Arguments: syntax.Words(stmt.Args), Firing: schema.FiresOnOrigin,
		Constraint: stmt.Isconstraint, Deferrable: stmt.Deferrable, InitiallyDeferred: stmt.Initdeferred,
	}
	switch stmt.Timing {
	case triggerBefore:
		trigger.Timing = schema.Before
	case triggerInstead:
		trigger.Timing = schema.InsteadOf
	}
	if err := cmp.Or(checkTriggerKind(relation, &trigger), d.Rights.Require(relation, schema.CreateTrigger)); err != nil {
		return err
	}
	steps := []func(schema.Object, *schema.Trigger, *pg.CreateTrigStmt) error{
		d.setTriggerFrom, checkTriggerLevel, setTransitionTables, d.setTriggerCondition, d.setTriggerFunction, setTriggerColumns,
	}
	for _, step := range steps {
		if err := step(relation, &trigger, stmt); err != nil {
			return err
		}
	}
	d.replacesTriggers = stmt.Replace
	return d.changeTriggers(relation, lock.ShareRowExclusive, func(triggers *[]schema.Trigger) error {
		return d.storeTrigger(relation, triggers, trigger, stmt.Replace)
	})
}

// checkTriggerKind refuses a trigger that is only for the other kind of relation.
func checkTriggerKind(relation schema.Object, trigger *schema.Trigger) error {
	_, isView := relation.(*schema.View)
	var detail string
	switch {
	case !isView && trigger.Timing == schema.InsteadOf:
		detail = "Tables cannot have INSTEAD OF triggers."
	case isView && trigger.Timing != schema.InsteadOf && trigger.ForEachRow:
		detail = "Views cannot have row-level BEFORE or AFTER triggers."
	case isView && trigger.Events&schema.OnTruncate != 0:
		detail = "Views cannot have TRUNCATE triggers."
	default:
		return nil
	}
	return errIsA(relation).WithDetail("%s", detail)
}

func errIsA(relation schema.Object) *sqlerr.Error {
	return sqlerr.New(sqlerr.WrongObjectType, "\"%s\" is a %s", relation.Head().Name.Name, schema.KindOf(relation))
}

func notImplemented(message string) error {
	return sqlerr.New(sqlerr.FeatureNotSupported, "%s", message)
}

func invalidTrigger(format string, args ...any) *sqlerr.Error {
	return sqlerr.New(sqlerr.InvalidObjectDefinition, format, args...)
}

func (d *triggerDefiner) setTriggerFrom(_ schema.Object, trigger *schema.Trigger, stmt *pg.CreateTrigStmt) error {
	if stmt.Constrrel == nil {
		return nil
	}
	from, err := d.triggerRelation(stmt.Constrrel)
	if err != nil {
		return err
	}
	d.Lock(from, lock.AccessShare)
	trigger.From = from.Head().ID
	return d.Rights.Require(from, schema.CreateTrigger)
}

func checkTriggerLevel(_ schema.Object, trigger *schema.Trigger, stmt *pg.CreateTrigStmt) error {
	switch {
	case trigger.ForEachRow && trigger.Events&schema.OnTruncate != 0:
		return notImplemented("TRUNCATE FOR EACH ROW triggers are not supported")
	case trigger.Timing != schema.InsteadOf:
		return nil
	case !trigger.ForEachRow:
		return notImplemented("INSTEAD OF triggers must be FOR EACH ROW")
	case stmt.WhenClause != nil:
		return notImplemented("INSTEAD OF triggers cannot have WHEN conditions")
	case stmt.Columns != nil:
		return notImplemented("INSTEAD OF triggers cannot have column lists")
	}
	return nil
}

func setTransitionTables(relation schema.Object, trigger *schema.Trigger, stmt *pg.CreateTrigStmt) error {
	for _, node := range stmt.TransitionRels {
		clause := node.GetTriggerTransition()
		name, word, events, verbs := &trigger.OldTable, "OLD", schema.OnDelete|schema.OnUpdate, "a DELETE or UPDATE"
		if clause.IsNew {
			name, word, events, verbs = &trigger.NewTable, "NEW", schema.OnInsert|schema.OnUpdate, "an INSERT or UPDATE"
		}
		table, isTable := relation.(*schema.Table)
		switch {
		case !clause.IsTable:
			return notImplemented("ROW variable naming in the REFERENCING clause is not supported")
		case !isTable:
			return errIsA(relation).WithDetail("Triggers on views cannot have transition tables.")
		case trigger.ForEachRow && (table.IsPartitioned() || len(table.Parents) > 0):
			return notImplemented("ROW triggers with transition tables are not supported on partitioned or child tables")
		case trigger.Timing != schema.After:
			return invalidTrigger("transition table name can only be specified for an AFTER trigger")
		case trigger.Events&schema.OnTruncate != 0:
			return notImplemented("TRUNCATE triggers with transition tables are not supported")
		case bits.OnesCount8(uint8(trigger.Events)) != 1:
			return notImplemented("transition tables cannot be specified for triggers with more than one event")
		case stmt.Columns != nil:
			return notImplemented("transition tables cannot be specified for triggers with column lists")
		case trigger.Events&events == 0:
			return invalidTrigger("%s TABLE can only be specified for %s trigger", word, verbs)
		case *name != "":
			return invalidTrigger("%s TABLE cannot be specified multiple times", word)
		}
		*name = clause.Name
	}
	if trigger.OldTable != "" && trigger.OldTable == trigger.NewTable {
		return invalidTrigger("OLD TABLE name and NEW TABLE name cannot be the same")
	}
	return nil
}

func (d *triggerDefiner) setTriggerCondition(relation schema.Object, trigger *schema.Trigger, stmt *pg.CreateTrigStmt) error {
	if stmt.WhenClause == nil {
		return nil
	}
	when, old, row, err := d.Stored.StoreWhen(relation, stmt.WhenClause)
	isGenerated := func(column schema.Column) bool { return column.Generated != nil }
	switch {
	case err != nil:
		return err
	case !trigger.ForEachRow && len(old.Columns)+len(row.Columns) > 0:
		return invalidTrigger("statement trigger's WHEN condition cannot reference column values").At(cmp.Or(old.Offset, row.Offset))
	case old.Columns != nil && trigger.Events&schema.OnInsert != 0:
		return invalidTrigger("INSERT trigger's WHEN condition cannot reference OLD values").At(old.Offset)
	case row.Columns != nil && trigger.Events&schema.OnDelete != 0:
		return invalidTrigger("DELETE trigger's WHEN condition cannot reference NEW values").At(row.Offset)
	case trigger.Timing == schema.Before && slices.ContainsFunc(row.Columns, isGenerated):
		return invalidTrigger("BEFORE trigger's WHEN condition cannot reference NEW generated columns").At(row.Offset)
	}
	trigger.When = when
	return nil
}

func (d *triggerDefiner) setTriggerFunction(_ schema.Object, trigger *schema.Trigger, stmt *pg.CreateTrigStmt) error {
	name := syntax.Words(stmt.Funcname)
	f, err := d.exactFunction(name, nil)
	if err != nil {
		return err
	}
	if err := d.mustExecute(f); err != nil {
		return err
	}
	if f.Result.Type.Type != types.Trigger {
		return invalidTrigger("function %s must return type trigger", strings.Join(name, "."))
	}
	if f.ID != 0 {
		d.Lock(f.Routine, lock.RowExclusive) // a mode in which an outdated snapshot fails
	}
	trigger.Function = f.ref
	return nil
}

func setTriggerColumns(relation schema.Object, trigger *schema.Trigger, stmt *pg.CreateTrigStmt) error {
	table := &schema.Table{Header: relation.Head(), Columns: schema.ColumnsOf(relation)}
	for _, name := range syntax.Words(stmt.Columns) {
		ordinal := table.OrdinalOf(name)
		if ordinal < 0 {
			return scope.NoSuchColumn(table, name)
		}
		if slices.Contains(trigger.Columns, table.Columns[ordinal].ID) {
			return scope.DuplicateColumn(name)
		}
		trigger.Columns = append(trigger.Columns, table.Columns[ordinal].ID)
	}
	return nil
}

// storeTrigger adds a trigger or, if replace allows, puts it in the place of the one that has its name.
func (d *triggerDefiner) storeTrigger(
	relation schema.Object, triggers *[]schema.Trigger, trigger schema.Trigger, replace bool,
) (err error) {
	i := schema.TriggerNamed(*triggers, trigger.Name)
	table, isTable := relation.(*schema.Table)
	switch {
	case replace && trigger.Constraint:
		return notImplemented("CREATE OR REPLACE CONSTRAINT TRIGGER is not supported")
	case i >= 0 && !replace:
		return errTriggerExists(trigger.Name, relation)
	case i >= 0 && (*triggers)[i].Constraint:
		const message = "trigger \"%s\" for relation \"%s\" is a constraint trigger"
		return sqlerr.New(sqlerr.DuplicateObject, message, trigger.Name, relation.Head().Name.Name)
	case i >= 0:
		trigger.ID = (*triggers)[i].ID
		trigger.Description = (*triggers)[i].Description
		(*triggers)[i] = trigger
		return nil
	case trigger.Constraint && isTable && table.HasConstraint(trigger.Name):
		return sqlerr.New(sqlerr.DuplicateObject, "constraint \"%s\" for relation \"%s\" already exists", trigger.Name, table.Name.Name)
	}
	trigger.ID, err = d.NewID()
	*triggers = append(*triggers, trigger)
	sortTriggers(*triggers)
	return err
}
