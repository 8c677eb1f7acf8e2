package schema

import "slices"

// A partition and a child by INHERITS both list their Parents, and have all of their columns and checks. Those match
// by name: each table numbers and orders its columns in its own way.

// Children returns the tables that inherit from one, or are its partitions, in order of ID.
func (c *Catalog) Children(id ID) []*Table {
	return listOf[*Table](c.group(idKey(childrenOfTable, id)))
}

// ParentsOf returns the tables that one inherits from, in order. Midway through a DROP, some may be missing.
func (c *Catalog) ParentsOf(table *Table) (parents []*Table) {
	for _, id := range table.Parents {
		if parent, exists := c.Object(id).(*Table); exists {
			parents = append(parents, parent)
		}
	}
	return parents
}

// Descendants returns all the tables below one, each once, level by level.
func (c *Catalog) Descendants(table *Table) []*Table {
	return reachable(table, func(t *Table) []*Table { return c.Children(t.ID) })
}

// WithDescendants returns some objects, of which any may be nil, followed by the Descendants of the tables among them.
func (c *Catalog) WithDescendants(objects []Object) []Object {
	for _, object := range objects {
		if table, ok := object.(*Table); ok {
			for _, descendant := range c.Descendants(table) {
				objects = append(objects, descendant)
			}
		}
	}
	return objects
}

// Ancestors returns all the tables above one, each once, the nearest first.
func (c *Catalog) Ancestors(table *Table) []*Table { return reachable(table, c.ParentsOf) }

func reachable(start *Table, next func(*Table) []*Table) (found []*Table) {
	pending := next(start)
	if pending == nil {
		return nil
	}
	seen := map[ID]bool{}
	for i := 0; i < len(pending); i++ {
		if table := pending[i]; !seen[table.ID] {
			seen[table.ID] = true
			found = append(found, table)
			pending = append(pending, next(table)...)
		}
	}
	return found
}

// ColumnLike returns the table's column that has the name of one of another table's.
func (t *Table) ColumnLike(other *Table, id ColumnID) ColumnID {
	return t.Columns[t.OrdinalOf(other.Columns[other.Ordinal(id)].Name)].ID
}

// ColumnsLike is ColumnLike for a list.
func (t *Table) ColumnsLike(other *Table, ids []ColumnID) []ColumnID {
	ids = slices.Clone(ids)
	for i, id := range ids {
		ids[i] = t.ColumnLike(other, id)
	}
	return ids
}

// ExpressionLike returns a copy of another table's expression, or nil for nil, that reads this one's columns.
func (t *Table) ExpressionLike(other *Table, original *Expression) *Expression {
	if original == nil {
		return nil
	}
	e := *original
	e.Columns = slices.Clone(e.Columns)
	for i := range e.Columns {
		e.Columns[i].ID = t.ColumnLike(other, e.Columns[i].ID)
	}
	return &e
}

// OrdinalsIn returns, for each of the table's columns, the position of the one with its name in another, or -1.
func (t *Table) OrdinalsIn(other *Table) []int {
	ordinals := make([]int, len(t.Columns))
	for i, column := range t.Columns {
		if i < len(other.Columns) && other.Columns[i].Name == column.Name {
			ordinals[i] = i
		} else {
			ordinals[i] = other.OrdinalOf(column.Name)
		}
	}
	return ordinals
}

// CheckNamed returns one of the table's checks, or nil.
func (t *Table) CheckNamed(name string) *Check {
	i := slices.IndexFunc(t.Checks, func(check Check) bool { return check.Name == name })
	if i < 0 {
		return nil
	}
	return &t.Checks[i]
}

// PassesOn reports whether the table has a check of a name that its children must have too.
func (t *Table) PassesOn(name string) bool {
	check := t.CheckNamed(name)
	return check != nil && !check.NoInherit
}
