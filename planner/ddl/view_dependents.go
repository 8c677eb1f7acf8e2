package ddl

import (
	"slices"

	"github.com/eddydb/eddy/planner/bind"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/sqlerr"
)

// In this file, a routine with a standard body counts as a view, and so does a policy.

// checkDependentViews follows a statement's changes to the views on the tables that it alters.
// One that has lost a column or a key goes, and one whose column changes type stops it.
func (d *viewDefiner) checkDependentViews() error {
	for i := 0; i < len(d.edits); i++ {
		edit := d.edits[i]
		if edit.Old == nil || edit.New == nil || edit.onlyTypeFollowed {
			continue
		}
		for _, dependent := range d.Catalog.Dependents(edit.Old) {
			if schema.HasText(dependent) && !d.drops.dropped[dependent] {
				if err := edit.checkDependentView(dependent); err != nil {
					return err
				}
			}
		}
		if err := edit.checkRowUses(); err != nil {
			return err
		}
	}
	return nil
}

func (t *tableEdit) checkDependentView(view schema.Object) error {
	for _, old := range t.Old.Columns {
		switch ordinal := t.New.Ordinal(old.ID); {
		case ordinal < 0:
			if t.reads(view, old.ID) {
				t.drops.dropDependent(view, "column "+old.Name+" of "+t.describeObject(t.Old))
				return nil
			}
		case t.Fill[old.ID] != nil || t.New.Columns[ordinal].Type != old.Type || t.New.Columns[ordinal].Modifier != old.Modifier:
			if t.reads(view, old.ID) {
				return t.errTypeInUse(view, old.Name)
			}
		}
	}
	if primary := t.Old.Primary(); primary.Name != "" && t.New.Primary().ID != primary.ID && t.indexes.constraintNamed(primary.Name) < 0 {
		keyless := t.Old.Clone()
		*keyless.Primary() = schema.Index{}
		if sqlerr.Is(t.views.tryView(view, t.Catalog.With(schema.Change{ID: keyless.ID, Object: keyless})), sqlerr.GroupingError) {
			t.drops.dropDependent(view, "constraint "+primary.Name+" on "+t.describeObject(t.Old))
		}
	}
	return nil
}

func (t *tableEdit) errTypeInUse(user schema.Object, column string) error {
	kind, dependent := "by a function or procedure", t.describeObject(user)
	if _, isPolicy := user.(*schema.Policy); isPolicy {
		kind = "in a policy definition"
	}
	if schema.ViewOf(user) != nil {
		kind = "by a view or rule"
		dependent = "rule _RETURN on " + dependent
	}
	return sqlerr.New(sqlerr.FeatureNotSupported, "cannot alter type of a column used %s", kind).
		WithDetail("%s depends on column \"%s\"", dependent, column)
}

// reads reports whether a view's own text uses a column: that is, fails to bind without it.
func (t *tableEdit) reads(view schema.Object, id schema.ColumnID) bool {
	blind := schema.WithTexts(view, func(text *schema.BoundText) {
		text.Bindings = withoutColumn(text.Bindings, t.Old.ID, id)
		text.Fields = withoutColumn(text.Fields, t.Old.ID, id)
	})
	return t.views.tryView(blind, t.Catalog) != nil
}

// withoutColumn returns bindings in which a column's name means nothing.
func withoutColumn(bindings []schema.Binding, relation schema.ID, id schema.ColumnID) []schema.Binding {
	bindings = slices.Clone(bindings)
	for i := range bindings {
		binding := &bindings[i]
		j := slices.IndexFunc(binding.Columns, func(c schema.NamedColumn) bool { return c.ID == id })
		if j >= 0 && binding.Table.ID == relation {
			binding.Columns = slices.Clone(binding.Columns)
			binding.Columns[j].ID = 0
		}
	}
	return bindings
}

// checkRowUses refuses a change of columns that a view on the table's whole rows could not follow.
func (t *tableEdit) checkRowUses() error {
	for _, old := range t.Old.Columns {
		if ordinal := t.New.Ordinal(old.ID); ordinal >= 0 && t.New.Columns[ordinal].Name != old.Name {
			return t.views.checkFieldRename(t.Old, old.ID)
		}
	}
	sameType := func(a, b schema.Column) bool { return a.Type == b.Type }
	if slices.EqualFunc(t.Old.Columns, t.New.Columns, sameType) || len(t.drops.cascaded) > 0 { // a view may be going with another
		return nil
	}
	changed := t.Catalog.With(schema.Change{ID: t.Old.ID, Object: t.New})
	for _, view := range t.Catalog.Dependents(t.Old) {
		if schema.HasText(view) && !t.drops.dropped[view] && t.views.tryView(view, changed) != nil &&
			t.views.tryView(view, t.Catalog) == nil {
			return sqlerr.Unsupported("changing a row type that %s relies on", t.describeObject(view))
		}
	}
	return nil
}

// checkFieldRename refuses to rename a column that a view selects from a whole row, as
// the view's definition would then be written out with the old name.
func (d *viewDefiner) checkFieldRename(relation schema.Object, id schema.ColumnID) error {
	for _, view := range d.Catalog.Dependents(relation) {
		if !slices.ContainsFunc(schema.TextsOf(view), func(text *schema.BoundText) bool { return text.Fields != nil }) {
			continue
		}
		blind := schema.WithTexts(view, func(text *schema.BoundText) { text.Fields = withoutColumn(text.Fields, relation.Head().ID, id) })
		if d.tryView(blind, d.Catalog) != nil {
			return sqlerr.Unsupported("renaming a column that %s selects from a whole row", d.describeObject(view))
		}
	}
	return nil
}

func (d *viewDefiner) tryView(view schema.Object, catalog *schema.Catalog) error {
	trial := bind.New(d.Request)
	trial.Catalog = catalog
	_, err := trial.StoredText(view)
	return err
}
