package ddl

import (
	"slices"

	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
)

// refuseUntrackedNames refuses a definition that names what could go without it: a role, as
// PostgreSQL does, or a temporary object.
func (d *definer) refuseUntrackedNames() error {
	for _, object := range d.Names.Mentions.StoredObjects {
		if _, isRole := object.(*schema.Role); isRole {
			return sqlerr.New(sqlerr.FeatureNotSupported, "constant of the type regrole cannot be used here")
		}
		if object.Head().Temporary() && d.definesPermanent() {
			return sqlerr.Unsupported("a constant that names a temporary object in a permanent definition")
		}
	}
	return nil
}

// refuseTemporaryUses refuses a definition that rests on what goes with the session, unless it can go too.
// A routine can, and so then must all that uses it.
func (d *definer) refuseTemporaryUses() error {
	for _, object := range d.definedObjects() {
		temporary := d.temporaryBeneath(object, map[schema.ID]bool{})
		if temporary == nil {
			continue
		}
		affected := []schema.Object{object}
		if _, isRoutine := object.(*schema.Routine); isRoutine {
			affected = append(affected, d.Catalog.TransitiveUsers(object.Head().ID)...)
		}
		for _, user := range affected {
			if _, isRoutine := user.(*schema.Routine); !isRoutine && user.Head().Schema != temporary.Head().Schema {
				return sqlerr.Unsupported("a permanent %s that depends on the temporary %s %s",
					schema.KindOf(user), schema.KindOf(temporary), temporary.Head().Name.Name)
			}
		}
	}
	return nil
}

// temporaryBeneath returns a temporary type, relation or routine that an object uses, perhaps through routines, or nil.
func (d *definer) temporaryBeneath(object schema.Object, seen map[schema.ID]bool) schema.Object {
	for _, id := range schema.UsedBy(object) {
		used := d.Catalog.Object(id)
		if _, isSequence := used.(*schema.Sequence); used == nil || isSequence || seen[id] {
			continue
		}
		seen[id] = true
		if used.Head().Temporary() {
			return used
		}
		if _, isRoutine := used.(*schema.Routine); isRoutine {
			if temporary := d.temporaryBeneath(used, seen); temporary != nil {
				return temporary
			}
		}
	}
	return nil
}

func (d *definer) definesPermanent() bool {
	for _, edit := range d.edits {
		if edit.New != nil && !edit.New.Temporary() {
			return true
		}
	}
	return slices.ContainsFunc(d.objects, func(change plan.ObjectChange) bool {
		return change.New != nil && !change.New.Head().Temporary()
	})
}

// withNewTable is a types.Relations in which the table that is being created exists.
type withNewTable struct {
	types.Relations
	edit *tableEdit
}

// unreservedID stands for the new table until a name turns out to mean it.
const unreservedID schema.ID = 1<<31 - 1

func (r withNewTable) ObjectOID(kind *types.Type, written string) (int64, error) {
	table := &schema.Table{Header: schema.Header{ID: unreservedID, Name: r.edit.New.Name}, Indexes: []schema.Index{{}}}
	lookups := r.edit.Names.NameContext(r.edit.SearchPath)
	lookups.Catalog = lookups.Catalog.With(schema.Change{ID: table.ID, Object: table})
	oid, err := lookups.ObjectOID(kind, written)
	id, isArray := schema.ID(oid).Element()
	if err != nil || id != unreservedID {
		return r.Relations.ObjectOID(kind, written)
	}
	if r.edit.ReservedID == 0 {
		r.edit.ReservedID, err = r.edit.NewID()
		if err != nil {
			return 0, err
		}
		r.edit.Names.Mentions.NewTableID = r.edit.ReservedID
	}
	if isArray {
		return int64(schema.ArrayOf(r.edit.ReservedID)), nil
	}
	return int64(r.edit.ReservedID), nil
}

// admitOwnName lets a new table's defaults and checks name it, as those in a dump may.
func (t *tableEdit) admitOwnName() {
	env := *t.Env
	env.Relations = withNewTable{env.Relations, t}
	t.Env = &env
}
