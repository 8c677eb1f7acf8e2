package planner

import (
	"slices"

	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/storage/lock"
)

// release finds what uses the objects that a statement drops.
type release struct {
	*definer
	// gone describes each of them.
	gone map[schema.ID]string
	err  error
}

// dropParts drops the columns, defaults, constraints and indexes that use a dropped object, and
// the views that use a dropped part. Each may take more with it.
func (d *definer) dropParts() error {
	r := &release{definer: d, gone: map[schema.ID]string{}}
	for r.err == nil {
		if err := d.settleViews(); err != nil || !r.findDropped() {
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
func (r *release) candidates() (objects []schema.Object) {
	for id := range r.gone {
		objects = append(objects, r.Catalog.Users(id)...)
	}
	for _, edit := range r.edits {
		if edit.Old != nil {
			objects = append(objects, edit.Old)
		}
	}
	return schema.SortedByID(objects)
}

// findDropped reports whether more is gone than it last found.
func (r *release) findDropped() bool {
	before := len(r.gone)
	for _, object := range r.doomed {
		r.noteGone(object.Head().ID, r.describeObject(object))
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
func (r *release) noteGone(id schema.ID, description string) {
	r.gone[id] = description
	for _, dependent := range r.Catalog.DependentsOn(id) {
		if !r.dropped[dependent] {
			r.dropDependent(dependent, description)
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

// loses reports whether a part of a definition must be dropped because it uses any of ids.
func (r *release) loses(ids []schema.ID, part string, table *schema.Table) bool {
	i := slices.IndexFunc(ids, func(id schema.ID) bool { return r.gone[id] != "" })
	if i < 0 || r.err != nil {
		return false
	}
	if table != nil {
		part += r.describeObject(table)
	}
	r.lose(part, r.gone[ids[i]])
	return true
}

func usesOf(e *schema.Expression) []schema.ID {
	if e == nil {
		return nil
	}
	return e.Uses
}

func (r *release) table(old *schema.Table) {
	table := old
	if i := slices.IndexFunc(r.edits, func(e *tableEdit) bool { return e.Old == old }); i >= 0 {
		if table = r.edits[i].New; table == nil {
			return
		}
	}
	edit := func() *tableEdit {
		r.lock(old, lock.AccessExclusive)
		edit := r.edit(old)
		table = edit.New
		return edit
	}
	for _, column := range slices.Clone(table.Columns) {
		switch ordinal := table.Ordinal(column.ID); {
		case ordinal < 0:
		case r.loses(append([]schema.ID{column.UserType()}, usesOf(column.Generated)...), "column "+column.Name+" of ", old):
			r.err = edit().dropColumn(column)
		case r.loses(column.DefaultUses, "default value for column "+column.Name+" of ", old):
			r.err = r.setDefault(&edit().New.Columns[ordinal], nil)
		}
	}
	for _, check := range slices.Clone(table.Checks) {
		if r.loses(check.Expression.Uses, "constraint "+check.Name+" on ", old) {
			edit().dropConstraint(check.Name)
		}
	}
	for _, index := range slices.Clone(table.Indexes) {
		uses := slices.Clone(usesOf(index.Where))
		for _, column := range index.Columns {
			uses = append(uses, usesOf(column.Expression)...)
		}
		if r.loses(uses, "index "+index.Name, nil) {
			edit().dropIndexes(func(other schema.Index) bool { return other.Name == index.Name })
		}
	}
}

func (r *release) view(old *schema.View) {
	view, exists := r.latest(old).(*schema.View)
	for i := 0; exists && i < len(view.Columns); i++ {
		if column := view.Columns[i]; r.loses(column.DefaultUses, "default value for column "+column.Name+" of "+r.describeObject(old), nil) {
			r.err = r.setDefault(&r.editView(old).Columns[i], nil)
		}
	}
}

func (r *release) domain(old *schema.Domain) {
	domain, exists := r.latest(old).(*schema.Domain)
	if !exists {
		return
	}
	kept := slices.DeleteFunc(slices.Clone(domain.Checks), func(check schema.Check) bool {
		return r.loses(check.Expression.Uses, "constraint "+check.Name, nil)
	})
	if len(kept) < len(domain.Checks) {
		domain = schema.Copy(domain)
		domain.Checks = kept
		r.replaceObject(old, domain)
	}
}
