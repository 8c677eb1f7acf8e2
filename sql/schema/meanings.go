package schema

import "github.com/eddydb/eddy/sql/types"

// BoundName records the object that a name in stored text meant, so that the text follows a rename.
type BoundName struct {
	// Kind is the name of the type of the constant that holds the name, such as regclass,
	// or else NameOfType, NameOfRoutine or NameOfCollation.
	Kind string `json:"kind"`
	// Written is empty if the constant has the OID itself.
	Written string `json:"written,omitempty"`
	OID     ID     `json:"oid"`
	// Object is that which the OID goes with: for an array type, its element.
	Object ID `json:"object"`
}

// NameOfType is the Kind of a name that stands for a type, as in a cast.
const NameOfType = "type"

// NameOfRoutine is the Kind of the name in a call.
const NameOfRoutine = "routine"

// NameOfCollation is the Kind of the name after COLLATE.
const NameOfCollation = "collation"

// Meanings keeps the sense of a subscription's text, apart from its relations. Unlike a view,
// a subscription holds nothing back, and DDL does not rewrite it.
type Meanings struct {
	Names []BoundName `json:"names,omitempty"`
	// Labels has those of each enum of which the text has a literal or a parameter.
	Labels map[ID][]types.Label `json:"labels,omitempty"`
	// UsesRoutines is set if the text itself uses a stored routine, or a user's operator or cast. Otherwise it never will.
	UsesRoutines bool `json:"uses_routines,omitempty"`
}

// Holder returns the user's object that has an OID, or nil. For an index that is its table,
// and for an array type its element.
func (c *Catalog) Holder(oid ID) Object {
	id, _ := oid.Element()
	object := c.Object(id)
	if object == nil {
		object = c.holderOf(id)
	}
	if object == nil || IsSystem(object.Head().Schema) {
		return nil
	}
	return object
}
