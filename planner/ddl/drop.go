package ddl

import (
	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/eddydb/eddy/planner/bind/lookup"
	"github.com/eddydb/eddy/planner/syntax"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/storage/lock"
)

// dropper keeps what a statement drops, and finds what depends on that.
type dropper struct {
	*definer
	// cascade is set if what depends on a dropped object goes with it.
	cascade bool
	// droppedInOrder lists the whole objects that are dropped, and dropped is the same as a set.
	droppedInOrder []schema.Object
	dropped        map[schema.Object]bool
	cascaded       []cascadedDrop
}

func (d *dropper) drop(stmt *pg.DropStmt) error {
	d.Plan.Tag = "DROP " + syntax.FeatureName(stmt.RemoveType.String())
	d.cascade = stmt.Behavior == pg.DropBehavior_DROP_CASCADE
	wantIndex := stmt.RemoveType == pg.ObjectType_OBJECT_INDEX
	if stmt.RemoveType == pg.ObjectType_OBJECT_SCHEMA {
		return d.schemas.dropSchemas(stmt)
	}
	if !wantIndex && relationKinds[stmt.RemoveType] == "" {
		return sqlerr.Unsupported("%s", d.Plan.Tag)
	}
	if stmt.Concurrent && (len(stmt.Objects) > 1 || stmt.Behavior == pg.DropBehavior_DROP_CASCADE) {
		return sqlerr.New(sqlerr.FeatureNotSupported, "DROP INDEX CONCURRENTLY does not support CASCADE or dropping multiple objects")
	}
	if stmt.Concurrent {
		d.standalone = "DROP INDEX CONCURRENTLY"
	}
	for _, object := range stmt.Objects {
		ref, err := d.Names.DottedName(syntax.Words(object.GetList().Items))
		if err != nil {
			return err
		}
		switch found, _ := d.Names.Find(ref); {
		case found == nil:
			err = d.dropMissing(stmt, ref)
		case wantIndex:
			err = d.dropIndex(ref, stmt.Concurrent)
		default:
			found, err = d.userRelation(ref, stmt.RemoveType)
			if err == nil {
				d.dropObject(found)
			}
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (d *dropper) dropMissing(stmt *pg.DropStmt, ref lookup.Reference) error {
	err := sqlerr.New(sqlerr.UndefinedTable, "%s \"%s\" does not exist", kindName(stmt.RemoveType), ref.Name.Name)
	if ref.Schema != "" && !d.Names.HasSchema(ref.Schema) {
		err = schema.UndefinedSchema(ref.Schema)
	} else if stmt.RemoveType == pg.ObjectType_OBJECT_INDEX {
		err.Code = sqlerr.UndefinedObject
	}
	if !stmt.MissingOk {
		return err
	}
	d.Notice(sqlerr.SuccessfulCompletion, "%s, skipping", err.Message)
	return nil
}

func (d *dropper) dropIndex(ref lookup.Reference, concurrently bool) error {
	edit, err := d.editIndex(ref, lock.AccessExclusive)
	if err != nil {
		return err
	}
	name := ref.Name.Name
	if concurrently && edit.Old.IsPartitioned() && !edit.Old.Temporary() {
		return sqlerr.New(sqlerr.FeatureNotSupported, "cannot drop partitioned index \"%s\" concurrently", name)
	}
	if edit.Old.Indexes[edit.Old.IndexNamed(name)].Constraint {
		const message = "cannot drop index %[1]s because constraint %[1]s on table %[2]s requires it"
		return sqlerr.New(sqlerr.DependentObjectsStillExist, message, name, edit.Old.Name.Name).
			WithHint("You can drop constraint %s on table %s instead.", name, edit.Old.Name.Name)
	}
	edit.dropping = "index " + name
	return edit.withChildren(false, func() error {
		edit.indexes.dropIndexes(func(index schema.Index) bool { return index.Name == name })
		return nil
	})
}

// dropObject drops any object of the catalog. What depends on it is found later.
func (d *dropper) dropObject(object schema.Object) {
	if d.dropped[object] {
		return
	}
	if d.dropped == nil {
		d.dropped = map[schema.Object]bool{}
	}
	d.droppedInOrder = append(d.droppedInOrder, object)
	d.dropped[object] = true
	if table, ok := object.(*schema.Table); ok {
		d.Lock(table, lock.AccessExclusive)
		d.needsIdle("DROP TABLE", table)
		d.edit(table).New = nil
		if table.IsPartition() {
			d.editLocked(d.Catalog.ParentsOf(table)[0], lock.AccessExclusive)
		}
		return
	}
	if policy, ok := object.(*schema.Policy); ok { // see ownTable
		d.editLocked(d.Catalog.Object(policy.Table).(*schema.Table), lock.AccessExclusive)
	}
	d.replaceObject(object, nil)
}
