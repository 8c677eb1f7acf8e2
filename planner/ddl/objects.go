package ddl

import (
	"slices"

	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/storage/lock"
)

// createObject adds an object that is not a table. Its IDs are left 0.
func (d *definer) createObject(object schema.Object) {
	d.Plan.Names = slices.AppendSeq(d.Plan.Names, schema.Names(object))
	d.objects = append(d.objects, plan.ObjectChange{New: object})
}

// replaceObject locks an object of the catalog that is not a table, and gives it a new
// definition, such as a changed schema.Copy. The statement's last word on it counts.
func (d *definer) replaceObject(old, replacement schema.Object) {
	d.Lock(old, lock.AccessExclusive)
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
	d.Lock(old, lock.RowExclusive)
	d.Plan.Names = append(d.Plan.Names, old.Head().Name)
	d.objects = append(d.objects, plan.ObjectChange{Old: old, New: replacement, Adjusts: true})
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
		if object != nil && object.Head().Database == schema.Shared && schema.IsSystem(object.Head().Schema) {
			const message = "permission denied: \"%s\" is a system %s"
			return sqlerr.Denied(message, object.Head().Name.Name, schema.KindOf(object))
		}
	}
	return nil
}

// redefine returns a copy of an object, which takes its place.
func (d *definer) redefine(object schema.Object) schema.Object {
	switch old := object.(type) {
	case *schema.Table:
		d.Lock(old, lock.AccessExclusive)
		return d.edit(old).New
	case *schema.View:
		return d.views.editView(old)
	}
	replacement := schema.Copy(d.latest(object))
	d.replaceObject(object, replacement)
	return replacement
}

// latest returns an object as the statement has left it so far.
func (d *definer) latest(old schema.Object) schema.Object {
	for _, change := range d.objects {
		if change.Old == old {
			return change.New
		}
	}
	return old
}

// definedObjects returns the new definitions that the statement has made so far.
func (d *definer) definedObjects() (defined []schema.Object) {
	for _, change := range d.objects {
		if change.New != nil {
			defined = append(defined, change.New)
		}
	}
	for _, edit := range d.edits {
		if edit.New != nil {
			defined = append(defined, edit.New)
		}
	}
	return defined
}
