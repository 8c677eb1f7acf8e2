package ddl

import (
	"cmp"

	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/storage/lock"
)

// checkReferrers follows a statement's changes to the foreign keys that refer to the
// tables it changes. One that has lost its key goes with cascade, and otherwise stops it.
func (d *dropper) checkReferrers() error {
	for i := 0; i < len(d.edits); i++ {
		parent := d.edits[i]
		if parent.Old == nil {
			continue
		}
		references := d.Catalog.Referrers(parent.Old.ID)
		if parent.New == nil || parent.truncates() { // its rows may be known as those of a table above it
			references = referrersAlong(d.Catalog, parent.Old)
		}
		for _, reference := range references {
			if err := d.checkReferrer(parent, reference); err != nil {
				return err
			}
		}
	}
	return nil
}

// referrersAlong returns the foreign keys that refer to a table or, if it is a partition, to one above it.
func referrersAlong(catalog *schema.Catalog, table *schema.Table) (references []schema.Reference) {
	for _, holder := range catalog.PartitionPath(table) {
		references = append(references, catalog.Referrers(holder.ID)...)
	}
	return references
}

func (d *dropper) checkReferrer(parent *tableEdit, r schema.Reference) error {
	if parent.truncates() && r.Child.IsPartitioned() { // whose partitions have copies of the key
		return nil
	}
	if child := d.editsOf[r.Child]; child != nil {
		if child.New == nil || !child.New.HasConstraint(r.Name) || parent.truncates() && child.truncates() {
			return nil
		}
		r.Child = child.New
	}
	switch name := parent.Old.Name.Name; {
	case parent.truncates():
		return sqlerr.New(sqlerr.FeatureNotSupported, "cannot truncate a table referenced in a foreign key constraint").
			WithDetail("Table \"%s\" references \"%s\".", r.Child.Name.Name, name).
			WithHint("Truncate table \"%s\" at the same time, or use TRUNCATE ... CASCADE.", r.Child.Name.Name)
	case parent.New != nil && parent.New.UniqueIndex(r.ParentColumns) != nil:
		r.Parent = parent.New
		if len(parent.Fill) > 0 {
			d.Lock(r.Child, lock.ShareRowExclusive)
		}
		return checkReference(r)
	}
	if r.CopyOf == "" {
		d.noteCascade("constraint "+r.Name+" on "+d.describeObject(r.Child), cmp.Or(parent.dropping, d.describeObject(parent.Old)))
	}
	child := d.Catalog.Object(r.Child.ID).(*schema.Table)
	d.Lock(child, lock.AccessExclusive)
	d.edit(child).constraints.dropConstraint(r.Name)
	return nil
}
