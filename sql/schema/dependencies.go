package schema

import "slices"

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
func (c *Catalog) DependentsOn(id ID) []Object { return c.dependents()[id] }

func (c *Catalog) indexDependents() map[ID][]Object {
	dependents := map[ID][]Object{}
	for object := range c.Objects() {
		if dependent, ok := object.(Dependent); ok {
			for _, id := range slices.Compact(slices.Sorted(slices.Values(dependent.DependsOn()))) {
				dependents[id] = append(dependents[id], object)
			}
		}
	}
	return dependents
}
