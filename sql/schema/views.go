package schema

import "slices"

// View is a relation without rows of its own. A user's view has all of these fields. A
// built-in one has Query or, if it gets its rows from the running server, Columns. With
// both, each column is the query's output of that name, or else NULL.
type View struct {
	Header
	Description
	Access
	BoundText
	Columns []Column `json:"columns"`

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

// Storage implements Object.
func (*View) Storage() []ID { return nil }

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
		if view, ok := relations[i].(*View); ok {
			relations = c.withObjects(relations, view.reads())
		}
	}
	return relations
}

// withObjects adds those that a list lacks.
func (c *Catalog) withObjects(objects []Object, ids []ID) []Object {
	for _, id := range ids {
		if object := c.Object(id); !slices.Contains(objects, object) {
			objects = append(objects, object)
		}
	}
	return objects
}
