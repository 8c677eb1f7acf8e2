package schema

import (
	"cmp"
	"slices"

	"github.com/eddydb/eddy/sql/types"
)

// Expression is SQL over one row of a table. It keeps meaning the same columns when
// they are renamed.
type Expression struct {
	Text    string        `json:"text"`
	Table   string        `json:"table"`
	Columns []NamedColumn `json:"columns,omitempty"`
	// Uses lists the objects and indexes that Text names.
	Uses []ID `json:"uses,omitempty"`
	// Zone and, if one says 'now', Time in microseconds are those in which its literals were read.
	Zone string `json:"zone"`
	Time int64  `json:"time,omitempty"`
}

// NamedColumn is a column, with the name by which some stored text knows it.
type NamedColumn struct {
	ID   ColumnID `json:"id"`
	Name string   `json:"name"`
}

// Reads reports whether an expression, which may be nil, uses a column.
func (e *Expression) Reads(id ColumnID) bool {
	return e != nil && slices.ContainsFunc(e.Columns, func(c NamedColumn) bool { return c.ID == id })
}

// uses returns the Uses of an expression, which may be nil.
func (e *Expression) uses() []ID {
	if e == nil {
		return nil
	}
	return e.Uses
}

// Check is a CHECK constraint.
type Check struct {
	Description
	Name       string      `json:"name"`
	Expression *Expression `json:"expression"`
	// NotValid is set until the rows older than the constraint have been checked.
	NotValid bool `json:"not_valid,omitempty"`
	// Violated is set if an upgrade, and not the user, has made it NotValid.
	Violated bool `json:"violated,omitempty"`
	// NoInherit keeps it from the table's children. OnlyInherited is as for a Column.
	NoInherit     bool `json:"no_inherit,omitempty"`
	OnlyInherited bool `json:"only_inherited,omitempty"`
}

// ForeignKey makes Columns refer to ParentColumns, which are a unique key of Parent.
type ForeignKey struct {
	Description
	Name          string     `json:"name"`
	Columns       []ColumnID `json:"columns"`
	Parent        ID         `json:"parent"` // 0 for its own table
	ParentColumns []ColumnID `json:"parent_columns"`
	MatchFull     bool       `json:"match_full,omitempty"`

	OnDelete Action `json:"on_delete,omitempty"`
	OnUpdate Action `json:"on_update,omitempty"`
	// SetOnDelete, if not empty, limits ON DELETE SET to some of Columns.
	SetOnDelete []ColumnID `json:"set_on_delete,omitempty"`

	Deferrable        bool `json:"deferrable,omitempty"`
	InitiallyDeferred bool `json:"initially_deferred,omitempty"`
	NotValid          bool `json:"not_valid,omitempty"`
	// CopyOf is set in a partition, to the name of the parent's foreign key that this one enforces there.
	CopyOf string `json:"copy_of,omitempty"`
	// Violated is as for a Check.
	Violated bool `json:"violated,omitempty"`
}

// Action is what becomes of the rows that refer to a key which is deleted or changed.
type Action uint8

// The actions. Their numbers are part of the data format.
const (
	NoAction Action = iota
	Restrict
	Cascade
	SetNull
	SetDefault
)

// Writes reports whether the action changes the rows.
func (a Action) Writes() bool { return a >= Cascade }

// Reference is a foreign key with the tables at its two ends.
type Reference struct {
	*ForeignKey
	Child, Parent *Table
}

// Types returns the types of the columns at a position of the key.
func (r Reference) Types(position int) (child, parent *types.Type) {
	childColumn := &r.Child.Columns[r.Child.Ordinal(r.Columns[position])]
	parentColumn := &r.Parent.Columns[r.Parent.Ordinal(r.ParentColumns[position])]
	return childColumn.Type.Type, parentColumn.Type.Type
}

// References returns a table's foreign keys.
func (c *Catalog) References(child *Table) []Reference {
	references := make([]Reference, len(child.ForeignKeys))
	for i := range child.ForeignKeys {
		references[i] = Reference{&child.ForeignKeys[i], child, child}
		if id := child.ForeignKeys[i].Parent; id != 0 {
			references[i].Parent, _ = c.Object(id).(*Table)
		}
	}
	return references
}

// Referrers returns the foreign keys that refer to a table, its own included.
func (c *Catalog) Referrers(id ID) (references []Reference) {
	parent, exists := c.Object(id).(*Table)
	if !exists { // as midway through a DROP
		return nil
	}
	for object := range c.group(idKey(referrersOfTable, id)).all {
		child := object.(*Table)
		for i := range child.ForeignKeys {
			key := &child.ForeignKeys[i]
			if cmp.Or(key.Parent, child.ID) == id {
				references = append(references, Reference{key, child, parent})
			}
		}
	}
	return references
}

// TablesWithConstraint returns a database's tables that have a constraint of a name, in order of ID.
func (c *Catalog) TablesWithConstraint(database ID, name string) []*Table {
	return listOf[*Table](c.group(constraintKey(database, name)))
}

// UniqueIndex returns an index that makes exactly these columns unique at once, or nil. It may be Violated.
func (t *Table) UniqueIndex(columns []ColumnID) *Index {
	for i := range t.Indexes {
		index := &t.Indexes[i]
		if index.Repaired().Unique && len(index.Columns) == len(columns) && index.Leads(columns) && t.KeepsEquality(index) {
			return index
		}
	}
	return nil
}

// Defers reports whether the table has a deferrable constraint of a name.
func (t *Table) Defers(name string) bool {
	return slices.ContainsFunc(t.Indexes, func(i Index) bool { return i.Deferrable && i.Name == name }) ||
		slices.ContainsFunc(t.Triggers, func(t Trigger) bool { return t.Deferrable && t.Name == name }) ||
		slices.ContainsFunc(t.ForeignKeys, func(k ForeignKey) bool { return k.Deferrable && k.Name == name })
}

// Leads reports whether the index has all rows, and starts with the columns in some order.
func (i *Index) Leads(columns []ColumnID) bool {
	if i.Where != nil || len(i.Columns) < len(columns) {
		return false
	}
	leading := Index{Columns: i.Columns[:len(columns)]}
	return !slices.ContainsFunc(columns, func(id ColumnID) bool { return !leading.Covers(id) })
}

// Reads reports whether the index's key or its condition uses a column.
func (i *Index) Reads(id ColumnID) bool {
	return i.Where.Reads(id) || slices.Contains(i.Include, id) ||
		slices.ContainsFunc(i.Columns, func(c IndexColumn) bool { return c.ID == id || c.Expression.Reads(id) })
}

// HasConstraint reports whether any kind of the table's constraints has a name.
func (t *Table) HasConstraint(name string) bool {
	return slices.ContainsFunc(t.Indexes, func(i Index) bool { return i.Constraint && i.Name == name }) ||
		slices.ContainsFunc(t.Triggers, func(t Trigger) bool { return t.Constraint && t.Name == name }) ||
		slices.ContainsFunc(t.Checks, func(c Check) bool { return c.Name == name }) ||
		slices.ContainsFunc(t.ForeignKeys, func(k ForeignKey) bool { return k.Name == name })
}
