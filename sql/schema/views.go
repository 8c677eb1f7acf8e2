package schema

import (
	"maps"
	"slices"
)

// View is a relation without rows of its own. A user's view has all of these fields. A
// built-in one has Query or, if it gets its rows from the running server, Columns. With
// both, each column is the query's output of that name, or else NULL.
type View struct {
	Header
	Description
	Access
	// Query is a SELECT, or the CREATE VIEW that holds one.
	Query   string   `json:"query"`
	Columns []Column `json:"columns"`
	// Bindings say by ID what the names of relations and columns in Query mean.
	Bindings []Binding `json:"bindings,omitempty"`
	// Fields does the same for the fields that Query selects from relations' whole rows.
	Fields []Binding `json:"fields,omitempty"`
	// Uses does the same for sequences, users' types and calls of routines.
	Uses map[string]ID `json:"uses,omitempty"`
	// Names does the same for constants of regclass and its kin.
	Names []BoundName `json:"names,omitempty"`
	// SearchPath is that of Query's other names. Zone and Time are as in an Expression.
	SearchPath []string `json:"search_path"`
	Zone       string   `json:"zone"`
	Time       int64    `json:"time,omitempty"`

	Triggers []Trigger   `json:"triggers,omitempty"`
	Check    CheckOption `json:"check,omitempty"`
	// Invoker has its relations read with the caller's privileges, not the owner's.
	Invoker bool `json:"invoker,omitempty"`
	// Barrier keeps a caller's conditions away from the rows that it hides.
	Barrier bool `json:"barrier,omitempty"`
}

// CheckOption says which conditions a row written through a view must meet.
type CheckOption uint8

// The options. Their numbers are part of the data format.
const (
	NoCheck CheckOption = iota
	LocalCheck
	CascadedCheck
)

// Binding records what a relation's name meant and which columns it had, so that a
// query can be bound again after DDL and still mean the same.
type Binding struct {
	// Written is the name in the query, in which Schema may be empty.
	Written Name          `json:"written"`
	Table   TableRef      `json:"table"`
	Columns []NamedColumn `json:"columns"`
}

// Storage implements Object.
func (*View) Storage() []ID { return nil }

// DependsOn implements Dependent.
func (v *View) DependsOn() []ID {
	ids := v.reads()
	for _, name := range v.Names {
		ids = append(ids, name.Object)
	}
	for _, binding := range v.Fields {
		if !slices.Contains(ids, binding.Table.ID) {
			ids = append(ids, binding.Table.ID)
		}
	}
	return ids
}

// reads returns the relations, sequences and types on which the view's rows depend.
func (v *View) reads() []ID {
	ids := make([]ID, len(v.Bindings))
	for i, binding := range v.Bindings {
		ids[i] = binding.Table.ID
	}
	return slices.AppendSeq(ids, maps.Values(v.Uses))
}

// ColumnsOf returns the columns of a table or a view, and nil for anything else.
func ColumnsOf(object Object) []Column {
	switch relation := object.(type) {
	case *Table:
		return relation.Columns
	case *View:
		return relation.Columns
	}
	return nil
}

// FollowRelation is Follow for a table or a view.
func (c *Catalog) FollowRelation(ref TableRef) Object {
	switch object := c.Lookup(ref.Name); object.(type) {
	case *Table, *View:
		if object.Head().Name == ref.Name {
			return object
		}
	}
	return c.Object(ref.ID)
}

// WithBaseRelations returns relations, of which some may be nil, followed by all that the views
// among them read.
func (c *Catalog) WithBaseRelations(relations []Object) []Object {
	for i := 0; i < len(relations); i++ {
		view, ok := relations[i].(*View)
		if !ok {
			continue
		}
		for _, id := range view.reads() {
			if object := c.Object(id); !slices.Contains(relations, object) {
				relations = append(relations, object)
			}
		}
	}
	return relations
}
