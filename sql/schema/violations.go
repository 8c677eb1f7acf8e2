package schema

import "slices"

// An upgrade that changes what a function returns can leave rows that violate a constraint. The rows stay,
// and the constraint is marked Violated. It goes on refusing new violations, and no plan relies on it.

// DeclaredUnique reports whether SQL knows the index as unique, even if it can hold duplicates.
func (i *Index) DeclaredUnique() bool { return i.Unique || i.Deferrable && !i.Excludes() || i.Violated }

// Repaired returns the index as it was declared.
func (i Index) Repaired() Index {
	if i.Violated {
		i.Violated = false
		i.Unique = !i.Deferrable
	}
	return i
}

// AllowDuplicates marks a unique index as Violated. If it held the rows, a hidden number becomes their key.
// It reports false if there is no such index to mark. The table's indexes must then all be built anew.
func (t *Table) AllowDuplicates(name string) bool {
	position := t.IndexNamed(name)
	if position < 0 || t.Indexes[position].Violated {
		return false
	}
	t.Indexes[position].Unique = false
	t.Indexes[position].Violated = true
	if position == 0 {
		t.Indexes[0].DeferrablePrimary = true
		t.Indexes = slices.Insert(t.Indexes, 0, Index{})
	}
	return true
}

// Computes reports whether the table stores a result of an expression, in a column or in an index.
func (t *Table) Computes() bool {
	return slices.ContainsFunc(t.Columns, func(c Column) bool { return c.Generated != nil }) ||
		slices.ContainsFunc(t.Indexes, func(i Index) bool { return i.Computed() })
}

// Generates reports whether any of some columns is generated.
func (t *Table) Generates(columns []ColumnID) bool {
	return slices.ContainsFunc(columns, func(id ColumnID) bool { return t.Columns[t.Ordinal(id)].Generated != nil })
}
