package ddl

import (
	"slices"

	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/storage/lock"
)

// partDropper finds what uses the objects that a statement drops.
type partDropper struct {
	*definer
	// gone describes each of them.
	gone map[schema.ID]string
	err  error
}

// dropParts drops the columns, defaults, constraints and indexes that use a dropped object, and
// the views that use a dropped part. Each may take more with it.
func (d *dropper) dropParts() error {
	r := &partDropper{definer: d.definer, gone: map[schema.ID]string{}}
	for r.err == nil {
		if err := d.views.checkDependentViews(); err != nil || !r.findDropped() {
			return err
		}
		for _, object := range r.candidates() {
			switch object := object.(type) {
			case *schema.Table:
				r.table(object)
			case *schema.View:
				r.view(object)
			case *schema.Domain:
				r.domain(object)
			case *schema.Composite:
				r.composite(object)
			}
		}
	}
	return r.err
}

// candidates returns, in order of ID, the objects that use anything which is gone, and the tables whose edits may have come to.
func (r *partDropper) candidates() (objects []schema.Object) {
	for id := range r.gone {
		objects = append(objects, slices.DeleteFunc(r.Catalog.Users(id), r.isForeign)...)
	}
	for _, edit := range r.edits {
		if edit.Old != nil {
			objects = append(objects, edit.Old)
		}
	}
	return schema.SortedByID(objects)
}

// isForeign reports whether an object is in another database, which knows an extension's type by the same OID.
func (r *partDropper) isForeign(object schema.Object) bool {
	return object.Head().Database != r.Database
}

// findDropped reports whether more is gone than it last found.
func (r *partDropper) findDropped() bool {
	before := len(r.gone)
	for _, object := range r.drops.droppedInOrder {
		r.noteGone(object.Head().ID, r.describeObject(object))
		if extension, ok := object.(*schema.Extension); ok {
			for _, t := range extension.Types() {
				r.noteGone(schema.ID(t.OID), "type "+t.SQLName)
			}
		}
	}
	for _, edit := range r.edits {
		for _, index := range edit.droppedIndexes() {
			r.noteGone(index.OID(), "index "+r.describeName(edit.Old.Sibling(index.Name)))
		}
		if edit.Old == nil || edit.New != nil && edit.dropping == "" {
			continue
		}
		for _, owned := range r.Catalog.SequencesOf(edit.Old.ID) {
			if edit.New == nil || edit.New.Ordinal(owned.Owner.Column) < 0 {
				r.noteGone(owned.ID, r.describeObject(owned))
			}
		}
	}
	return len(r.gone) > before
}

// noteGone records that an object or an index is dropped, and drops the objects that name it.
func (r *partDropper) noteGone(id schema.ID, description string) {
	r.gone[id] = description
	for _, dependent := range r.Catalog.DependentsOn(id) {
		if !r.drops.dropped[dependent] && !r.isForeign(dependent) {
			r.drops.dropDependent(dependent, description)
		}
	}
}

func (t *tableEdit) droppedIndexes() []schema.Index {
	if t.Old == nil {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(t.Old.Indexes), func(old schema.Index) bool {
		isKept := func(index schema.Index) bool { return index.OID() == old.OID() }
		return old.Name == "" || t.New != nil && slices.ContainsFunc(t.New.Indexes, isKept)
	})
}

// usesDropped reports whether a part of a definition must be dropped because it uses any of ids.
func (r *partDropper) usesDropped(ids []schema.ID, part string, table *schema.Table) bool {
	i := slices.IndexFunc(ids, func(id schema.ID) bool { return r.gone[id] != "" })
	if i < 0 || r.err != nil {
		return false
	}
	if table != nil {
		part += r.describeObject(table)
	}
	r.drops.noteCascade(part, r.gone[ids[i]])
	return true
}

// losesType is usesDropped for the type of a column.
func (r *partDropper) losesType(column schema.Column, table *schema.Table) bool {
	id := column.UserType()
	if r.gone[id] == "" || r.err != nil {
		return false
	}
	label := r.Names.TypeLabel(schema.Declare(column.Type.Type, column.Domain))
	r.drops.noteCascade("column "+column.Name+" of "+r.describeObject(table), "type "+label)
	return true
}

func usesOf(e *schema.Expression) []schema.ID {
	if e == nil {
		return nil
	}
	return e.Uses
}

func (r *partDropper) table(old *schema.Table) {
	table := old
	if edit := r.editsOf[old]; edit != nil {
		table = edit.New
	}
	if table == nil || r.dropForKey(old) {
		return
	}
	edit := func() *tableEdit {
		r.Lock(old, lock.AccessExclusive)
		edit := r.edit(old)
		table = edit.New
		return edit
	}
	for _, column := range slices.Clone(table.Columns) {
		switch ordinal := table.Ordinal(column.ID); {
		case ordinal < 0, old.Materialized != nil: // which goes whole, with what its query reads
		case r.losesType(column, old), r.usesDropped(append([]schema.ID{column.UserCollation()}, usesOf(column.Generated)...),
			"column "+column.Name+" of ", old):
			r.err = edit().dropColumn(column)
		case r.usesDropped(column.DefaultUses, "default value for column "+column.Name+" of ", old):
			r.err = r.setDefault(&edit().New.Columns[ordinal], nil)
		}
	}
	r.triggers(old, table)
	for _, check := range slices.Clone(table.Checks) {
		if r.usesDropped(check.Expression.Uses, "constraint "+check.Name+" on ", old) {
			edit().constraints.dropConstraint(check.Name)
		}
	}
	for _, index := range slices.Clone(table.Indexes) {
		if r.usesDropped(index.Uses(), "index "+index.Name, nil) {
			edit().indexes.dropIndexes(func(other schema.Index) bool { return other.Name == index.Name })
		}
	}
}

// dropForKey drops a table whose partition key uses something that is gone, and reports whether it has.
func (r *partDropper) dropForKey(table *schema.Table) bool {
	ids := table.Partitioning.Uses()
	for _, column := range table.Columns {
		if table.Partitioning.Reads(column.ID) {
			ids = append(ids, column.UserType(), column.UserCollation())
		}
	}
	i := slices.IndexFunc(ids, func(id schema.ID) bool { return r.gone[id] != "" })
	if i >= 0 {
		r.drops.dropDependent(table, r.gone[ids[i]])
	}
	return i >= 0
}

func (r *partDropper) view(old *schema.View) {
	view, exists := r.latest(old).(*schema.View)
	if exists {
		r.triggers(old, view)
	}
	for i := 0; exists && i < len(view.Columns); i++ {
		column := view.Columns[i]
		if r.usesDropped(column.DefaultUses, "default value for column "+column.Name+" of "+r.describeObject(old), nil) {
			r.err = r.setDefault(&r.views.editView(old).Columns[i], nil)
		}
	}
}

func (r *partDropper) domain(old *schema.Domain) {
	domain, exists := r.latest(old).(*schema.Domain)
	if !exists {
		return
	}
	kept := slices.DeleteFunc(slices.Clone(domain.Checks), func(check schema.Check) bool {
		return r.usesDropped(check.Expression.Uses, "constraint "+check.Name, nil)
	})
	if len(kept) < len(domain.Checks) {
		domain = schema.Copy(domain)
		domain.Checks = kept
		r.replaceObject(old, domain)
	}
}

// composite keeps the types of a composite's fields from being dropped without it.
func (r *partDropper) composite(composite *schema.Composite) {
	for _, column := range composite.Columns {
		part := "column " + column.Name + " of composite " + r.describeObject(composite)
		if !r.drops.dropped[composite] && r.usesDropped([]schema.ID{column.UserType(), column.UserCollation()}, part, nil) &&
			r.drops.cascade {
			r.err = sqlerr.Unsupported("dropping %s", part)
		}
	}
}
