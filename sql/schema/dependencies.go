package schema

import (
	"cmp"
	"slices"
)

// Dependent is an object that cannot outlive some others.
type Dependent interface {
	Object
	DependsOn() []ID
}

// Dependents returns the objects that cannot outlive one, in order of ID. Those of a
// schema are its members.
func (c *Catalog) Dependents(object Object) []Object {
	if namespace, ok := object.(*Namespace); ok {
		return c.Members(namespace.Database, namespace.Name.Name)
	}
	return c.DependentsOn(object.Head().ID)
}

// DependentsOn returns the objects whose DependsOn has an ID, which may be an index's OID.
func (c *Catalog) DependentsOn(id ID) []Object {
	return listOf[Object](c.group(idKey(dependentsOfObject, id)))
}

// Users returns, in order of ID, the objects that depend on an object or an index, or that
// use it in a part of their definition: as a column's type, or in an expression.
func (c *Catalog) Users(id ID) []Object { return listOf[Object](c.group(idKey(usersOfObject, id))) }

// TransitiveUsers returns, in order of ID, the Users of some objects, their Users, and so on.
func (c *Catalog) TransitiveUsers(ids ...ID) []Object {
	var found *objectSet
	pending := append([]ID(nil), ids...)
	for i := 0; i < len(pending); i++ {
		for _, user := range c.Users(pending[i]) {
			id := user.Head().ID
			if found.get(id) == nil {
				found = found.with(id, &objectSet{id: id, object: user})
				pending = append(pending, id)
			}
		}
	}
	return listOf[Object](found)
}

// UsedBy returns the IDs among whose Users an object is. Some may be repeated, or be 0.
func UsedBy(object Object) (ids []ID) {
	columns := ColumnsOf(object)
	var checks []Check
	switch object := object.(type) {
	case *Table:
		ids = slices.Concat(object.DependsOn(), object.Partitioning.Uses())
		checks = object.Checks
		for _, index := range object.Indexes {
			ids = append(ids, index.Uses()...)
		}
	case *View, *Routine, *Operator, *Cast, *Statistics, *Policy:
		ids = object.(Dependent).DependsOn()
	case *Composite:
		columns = object.Columns
	case *Domain:
		columns = []Column{object.Value}
		checks = object.Checks
	}
	for _, trigger := range TriggersOf(object) {
		ids = append(append(ids, trigger.From), trigger.Uses()...)
	}
	for _, check := range checks {
		ids = append(ids, check.Expression.uses()...)
	}
	for _, column := range columns {
		ids = append(ids, column.UserType(), column.UserCollation())
		if column.Type.IsUserDefined() { // which may be the base of the domain above
			ids = append(ids, ID(column.Type.Innermost().OID))
		}
		ids = append(ids, column.DefaultUses...)
		ids = append(ids, column.Generated.uses()...)
	}
	return ids
}

// Uses returns the objects that the index's expressions, collations and condition name, and the extensions of its classes.
func (i *Index) Uses() []ID {
	ids := slices.Clone(i.Where.uses())
	for _, key := range i.Columns {
		ids = append(ids, key.Expression.uses()...)
		ids = append(ids, ID(key.Collation.ID()))
		ids = append(ids, key.Extension)
	}
	return ids
}

// SortedByID sorts objects in place, and keeps the first of those that have one ID.
func SortedByID[T Object](objects []T) []T {
	slices.SortStableFunc(objects, func(a, b T) int { return cmp.Compare(a.Head().ID, b.Head().ID) })
	return slices.CompactFunc(objects, func(a, b T) bool { return a.Head().ID == b.Head().ID })
}
