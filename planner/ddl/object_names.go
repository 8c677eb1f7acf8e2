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
