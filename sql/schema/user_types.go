package schema

import (
	"slices"

	"github.com/eddydb/eddy/sql/parser"
	"github.com/eddydb/eddy/sql/types"
)

// Enum is an enumerated type. Types take their names from among those of relations.
type Enum struct {
	Header
	Description
	Access
	Array ID `json:"array"`
	// Labels are in order of rank.
	Labels []types.Label `json:"labels"`
	// Type is set by the Catalog, in which every use of the enum has this same pointer.
	Type *types.Type `json:"-"`
}

// Domain is a type with constraints. Its values have the base Type, and are checked
// when they are cast to the domain or assigned to one of its columns.
type Domain struct {
	Header
	Description
	Access
	// Value is the VALUE of Checks. Its own Domain is the one on which this is based.
	Value  Column  `json:"value"`
	Checks []Check `json:"checks,omitempty"`
}

// IDs implements Object.
func (e *Enum) IDs() []*ID { return []*ID{&e.ID, &e.Array} }

// Storage implements Object.
func (*Enum) Storage() []ID { return nil }

// Storage implements Object.
func (*Domain) Storage() []ID { return nil }

// DependsOn implements Dependent.
func (d *Domain) DependsOn() []ID {
	return append([]ID{d.Value.UserType(), d.Value.UserCollation()}, d.Value.DefaultUses...)
}

// Row returns the table of one column over which the domain's checks are written.
func (d *Domain) Row() *Table { return &Table{Columns: []Column{d.Value}} }

// IsType reports whether an object, which may be nil, is an Enum, a Domain or a Composite.
func IsType(object Object) bool {
	switch object.(type) {
	case *Enum, *Domain, *Composite:
		return true
	}
	return false
}

// TypeName returns a type's name as messages give it.
func TypeName(name Name) string {
	if name.Schema == Public {
		return parser.QuoteIdentifier(name.Name)
	}
	return parser.QuoteIdentifier(name.Schema) + "." + parser.QuoteIdentifier(name.Name)
}

// UserType returns the ID of the domain or else the user's type that a column has, or 0.
// For an extension's type it is the OID, which is that of no object and is the same in all databases.
func (c *Column) UserType() ID {
	if c.Domain == 0 && c.Type.Type != nil && (c.Type.IsUserDefined() || c.Type.Extension != "") {
		return ID(c.Type.Innermost().OID)
	}
	id, _ := c.Domain.Element()
	return id
}

const arrayBit ID = 1 << 31

// ArrayOf returns the OID of an array of a domain, or of a relation's rows. No object has it.
func ArrayOf(element ID) ID { return element | arrayBit }

// Element undoes ArrayOf, and leaves any other ID as it is.
func (id ID) Element() (_ ID, isArray bool) { return id &^ arrayBit, id&arrayBit != 0 }

// Current returns the catalog's version of a user's type or its array, and any other type itself.
func (c *Catalog) Current(t *types.Type) *types.Type {
	if !t.IsUserDefined() {
		return t
	}
	switch current := c.TypeOf(c.Object(ID(t.Innermost().OID))); {
	case current == nil:
		return t
	case t.Element != nil:
		return current.Array
	default:
		return current
	}
}

// TypeOf returns the type that an object defines, or nil. For a domain, that is its base.
func (c *Catalog) TypeOf(object Object) *types.Type {
	switch object := object.(type) {
	case *Enum:
		return object.Type
	case *Domain:
		return object.Value.Type.Type
	}
	return c.RowType(object)
}

// TypeByOID returns a user's type in a database, or nil. For a domain, that is its base.
func (c *Catalog) TypeByOID(database, oid ID) *types.Type {
	element, isArray := oid.Element()
	if object := c.Object(element); object != nil && object.Head().SeenFrom(database) {
		t := c.TypeOf(object)
		if t != nil && isArray {
			return t.Array
		}
		return t
	}
	if object := c.holderOf(oid); IsType(object) && object.Head().Database == database {
		return c.TypeOf(object).Array
	}
	return nil
}

// linkTypes makes the Type of each changed enum, and gives the changed objects and the users of
// changed types the current versions of their types. It is for a catalog under construction.
func (c *Catalog) linkTypes(changes []Change) {
	var changedTypes []ID
	for _, change := range changes {
		switch object := change.Object.(type) {
		case *Enum:
			enum := *object
			enum.Type = types.NewEnum(uint32(enum.ID), uint32(enum.Array), enum.Name.Name, TypeName(enum.Name), enum.Labels)
			c.put(Change{ID: change.ID, Object: &enum})
			changedTypes = append(changedTypes, change.ID)
		case *Composite, *Table, *View:
			changedTypes = append(changedTypes, change.ID)
		}
	}
	for _, change := range changes {
		c.relink(change.ID)
	}
	for _, user := range c.TransitiveUsers(changedTypes...) {
		c.relink(user.Head().ID)
	}
}

func (c *Catalog) relink(id ID) {
	object := c.Object(id)
	if linked := c.linked(object); linked != object {
		c.put(Change{ID: id, Object: linked})
	}
}

// linked returns object, or a copy if any of its types is out of date.
func (c *Catalog) linked(object Object) Object {
	stale := func(column Column) bool { return c.Current(column.Type.Type) != column.Type.Type }
	renewed := func(columns []Column) []Column {
		columns = slices.Clone(columns)
		for i := range columns {
			columns[i].Type.Type = c.Current(columns[i].Type.Type)
		}
		return columns
	}
	switch old := object.(type) {
	case *Table:
		if slices.ContainsFunc(old.Columns, stale) {
			table := *old
			table.Columns = renewed(old.Columns)
			return &table
		}
	case *View:
		if slices.ContainsFunc(old.Columns, stale) {
			view := *old
			view.Columns = renewed(old.Columns)
			return &view
		}
	case *Domain:
		if stale(old.Value) {
			domain := *old
			domain.Value.Type.Type = c.Current(old.Value.Type.Type)
			return &domain
		}
	case *Routine:
		return c.linkedRoutine(old)
	}
	return object
}

func (c *Catalog) linkedRoutine(old *Routine) *Routine {
	routine := *old
	routine.Result.Type.Type = c.Current(old.Result.Type.Type)
	routine.Parameters = slices.Clone(old.Parameters)
	for i, parameter := range old.Parameters {
		routine.Parameters[i].Type.Type = c.Current(parameter.Type.Type)
	}
	if routine.Result == old.Result && slices.Equal(routine.Parameters, old.Parameters) {
		return old
	}
	return &routine
}
