package ddl

import (
	"reflect"
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/eddydb/eddy/planner/syntax"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/storage/lock"
)

func (d *routineDefiner) routineToAlter(spec *pg.ObjectWithArgs, kind pg.ObjectType) (*schema.Routine, error) {
	d.Plan.Tag = "ALTER " + syntax.FeatureName(kind.String())
	return d.ownRoutine(spec, kind)
}

func errIsAggregate(spec *pg.ObjectWithArgs) *sqlerr.Error {
	return sqlerr.New(sqlerr.WrongObjectType, "\"%s\" is an aggregate function", strings.Join(syntax.Words(spec.Objname), "."))
}

func (d *routineDefiner) alterRoutine(stmt *pg.AlterFunctionStmt) error {
	old, err := d.routineToAlter(stmt.Func, stmt.Objtype)
	if err != nil {
		return err
	}
	if old.Kind == schema.Aggregate {
		return errIsAggregate(stmt.Func)
	}
	options, err := routineOptionsOf(old, stmt.Actions)
	if err != nil {
		return err
	}
	routine := schema.Copy(old)
	if err := d.applyOptions(routine, options); err != nil {
		return err
	}
	d.replaceRoutine(old, routine)
	return nil
}

// replaceRoutine gives a routine a new definition. If its results may change, the indexes on them are built anew:
// a row's entries are found by computing them again, so the old ones could never be removed.
func (d *routineDefiner) replaceRoutine(old, routine *schema.Routine) {
	d.replaceObject(old, routine)
	if reflect.DeepEqual(behaviorOf(old), behaviorOf(routine)) {
		return
	}
	d.rebuildIndexesUsing(routine)
}

// rebuildIndexesUsing has the indexes built anew whose expressions reach an object, of which it takes the new definition.
func (d *definer) rebuildIndexesUsing(changed schema.Object) {
	changedID := changed.Head().ID
	users := d.Catalog.TransitiveUsers(changedID)
	isAffected := func(id schema.ID) bool {
		caller, isRoutine := d.Catalog.Object(id).(*schema.Routine)
		return id == changedID || isRoutine && slices.Contains(users, schema.Object(caller))
	}
	d.Catalog = d.Catalog.With(schema.Change{ID: changedID, Object: changed}) // in which the indexes' expressions are bound
	for _, user := range users {
		table, isTable := user.(*schema.Table)
		for i := 0; isTable && i < len(table.Indexes); i++ {
			if slices.ContainsFunc(table.Indexes[i].Uses(), isAffected) {
				d.editLocked(table, lock.AccessExclusive).New.Indexes[i].Rebuild()
			}
		}
	}
}

// behaviorOf returns the parts of a routine on which its results depend.
func behaviorOf(r *schema.Routine) []any {
	defaults := mapEach(r.Parameters, func(p schema.Parameter) *schema.Expression { return p.Default })
	return []any{r.Language, r.Body, r.Standard, r.Strict, r.Settings, defaults}
}

func (d *routineDefiner) renameRoutine(stmt *pg.RenameStmt) error {
	old, err := d.routineToAlter(stmt.Object.GetObjectWithArgs(), stmt.RenameType)
	if err != nil {
		return err
	}
	return d.giveName(old, old.Sibling(stmt.Newname))
}

func (d *routineDefiner) moveRoutine(stmt *pg.AlterObjectSchemaStmt) error {
	old, err := d.routineToAlter(stmt.Object.GetObjectWithArgs(), stmt.ObjectType)
	if err != nil || old.Schema == stmt.Newschema {
		return err
	}
	if old.Temporary() || stmt.Newschema == schema.TemporaryAlias || schema.IsTemporary(stmt.Newschema) {
		return errMovesTemporary
	}
	name, err := d.placeNew(&pg.RangeVar{Schemaname: stmt.Newschema, Relname: old.Name.Name, Location: -1}, false)
	if err != nil {
		return err
	}
	return d.giveName(old, name)
}

func (d *routineDefiner) giveName(old *schema.Routine, name schema.Name) error {
	routine := schema.Copy(old)
	routine.Name = name
	if d.sameSignature(routine) != nil {
		inputs := strings.Join(mapEach(routine.Inputs(), d.Names.TypeLabel), ", ")
		return sqlerr.New(sqlerr.DuplicateFunction, "function %s(%s) already exists in schema \"%s\"", name.Name, inputs, name.Schema)
	}
	d.replaceObject(old, routine)
	return nil
}

func (d *routineDefiner) alterRoutineOwner(stmt *pg.AlterOwnerStmt) error {
	routine, err := d.routineToAlter(stmt.Object.GetObjectWithArgs(), stmt.ObjectType)
	if err != nil {
		return err
	}
	return d.owners.changeOwner(routine, stmt.Newowner)
}

func (d *routineDefiner) dropRoutines(stmt *pg.DropStmt) error {
	d.Plan.Tag = "DROP " + syntax.FeatureName(stmt.RemoveType.String())
	d.drops.cascade = stmt.Behavior == pg.DropBehavior_DROP_CASCADE
	for _, node := range stmt.Objects {
		spec := node.GetObjectWithArgs()
		switch routine, err := d.ownRoutine(spec, stmt.RemoveType); {
		case err == nil && routine.Kind == schema.Aggregate && stmt.RemoveType == pg.ObjectType_OBJECT_FUNCTION:
			return errIsAggregate(spec).WithHint("Use DROP AGGREGATE to drop aggregate functions.")
		case err == nil:
			d.drops.dropObject(routine)
		case !stmt.MissingOk:
			return err
		case sqlerr.Is(err, sqlerr.UndefinedFunction):
			argTypes := mapEach(spec.Objargs, func(node *pg.Node) string { return writtenType(node.GetTypeName()) })
			d.Notice(sqlerr.SuccessfulCompletion, "%s %s(%s) does not exist, skipping",
				kindName(stmt.RemoveType), strings.Join(syntax.Words(spec.Objname), "."), strings.Join(argTypes, ","))
		case sqlerr.Is(err, sqlerr.UndefinedObject), sqlerr.Is(err, sqlerr.InvalidSchemaName):
			d.Notice(sqlerr.SuccessfulCompletion, "%s, skipping", err)
		default:
			return err
		}
	}
	return nil
}
