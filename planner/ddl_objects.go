package planner

import (
	"slices"

	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/storage/lock"
)

// createObject adds an object that is not a table. Its IDs are left 0.
func (d *definer) createObject(object schema.Object) {
	d.plan.Names = slices.AppendSeq(d.plan.Names, schema.Names(object))
	d.objects = append(d.objects, plan.ObjectChange{New: object})
}

// replaceObject locks an object of the catalog that is not a table, and gives it a new
// definition, such as a changed schema.Copy. The statement's last word on it counts.
func (d *definer) replaceObject(old, replacement schema.Object) {
	d.lock(old, lock.AccessExclusive)
	if i := slices.IndexFunc(d.objects, func(c plan.ObjectChange) bool { return c.Old == old }); i >= 0 {
		d.objects[i].New = replacement
		d.objects[i].Adjusts = false
		return
	}
	d.objects = append(d.objects, plan.ObjectChange{Old: old, New: replacement})
}

// adjustObject is replaceObject for a change to privileges or to a role. It waits for
// other DDL but not for readers and writers, who could otherwise put off a REVOKE for ever.
func (d *definer) adjustObject(old, replacement schema.Object) {
	if i := slices.IndexFunc(d.objects, func(c plan.ObjectChange) bool { return c.Old == old }); i >= 0 {
		d.objects[i].New = replacement
		return
	}
	d.lock(old, lock.RowExclusive)
	d.plan.Names = append(d.plan.Names, old.Head().Name)
	d.objects = append(d.objects, plan.ObjectChange{Old: old, New: replacement, Adjusts: true})
}

// dropObject drops any object of the catalog. What depends on it is settled later.
func (d *definer) dropObject(object schema.Object) {
	if d.dropped[object] {
		return
	}
	if d.dropped == nil {
		d.dropped = map[schema.Object]bool{}
	}
	d.doomed = append(d.doomed, object)
	d.dropped[object] = true
	if table, ok := object.(*schema.Table); ok {
		d.lock(table, lock.AccessExclusive)
		d.needsIdle("DROP TABLE", table)
		d.edit(table).New = nil
		return
	}
	d.replaceObject(object, nil)
}

// refuseBuiltin stops a statement that would change anything in a system schema, by whatever path.
func (d *definer) refuseBuiltin() error {
	var changed []schema.Object
	for _, change := range d.objects {
		changed = append(changed, change.Old)
	}
	for _, edit := range d.edits {
		if edit.Old != nil {
			changed = append(changed, edit.Old)
		}
	}
	for _, object := range changed {
		if object != nil && schema.IsSystem(object.Head().Schema) {
			return sqlerr.New(sqlerr.InsufficientPrivilege, "permission denied: \"%s\" is a system %s", object.Head().Name.Name, schema.KindOf(object))
		}
	}
	return nil
}
