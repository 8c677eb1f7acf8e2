package schema

import (
	"cmp"
	"slices"
	"strings"
)

// Key is one question to a Catalog, whose answer is a set of objects.
type Key struct {
	kind         keyKind
	id           ID
	schema, name string
}

type keyKind uint8

const (
	// The catalog answers these without its table of groups.
	allObjects keyKind = iota
	objectCount
	objectWithID
	objectWithName // id is the database

	// Each of the rest is a group, which an object joins in groupsOf.
	permanentInDatabase
	temporaryObjects
	temporaryWithStorage
	membersOfSchema // id is the database
	holderOfOID
	claimantsOfOID
	dependentsOfObject
	usersOfObject
	objectsNamingRole
	policiesNamingRole
	policiesOfTable
	referrersOfTable
	childrenOfTable
	sequencesOfTable
	tablesWithConstraint // id is the database
	watchesOfID
	watchesOfName // id is the database
	capturesInDatabase
	publicationsInDatabase
	routinesWithName  // id is the database
	operatorsWithName // id is the database
	castsInDatabase
	extensionsInDatabase
	searchConfigurationsInDatabase
	collationsWithName // id is the database
	statisticsWithName // id is the database
)

func idKey(kind keyKind, id ID) Key { return Key{kind: kind, id: id} }

func nameKey(kind keyKind, name Name) Key {
	return Key{kind: kind, id: name.Database, schema: name.Schema, name: name.Name}
}

func membersKey(database ID, schema string) Key {
	return Key{kind: membersOfSchema, id: database, schema: schema}
}

func constraintKey(database ID, name string) Key {
	return Key{kind: tablesWithConstraint, id: database, name: name}
}

// Compare orders keys.
func (k Key) Compare(other Key) int {
	switch {
	case k.kind != other.kind:
		return cmp.Compare(k.kind, other.kind)
	case k.id != other.id:
		return cmp.Compare(k.id, other.id)
	case k.name != other.name:
		return strings.Compare(k.name, other.name)
	}
	return strings.Compare(k.schema, other.schema)
}

// KeysOf returns every key whose answer includes an object, which may be nil.
// A change to an object can affect only the keys of its old version and of its new one.
func KeysOf(object Object) []Key {
	if object == nil {
		return nil
	}
	keys := append(groupsOf(object), Key{kind: allObjects}, idKey(objectWithID, object.Head().ID))
	for name := range Names(object) {
		keys = append(keys, nameKey(objectWithName, name))
	}
	return keys
}

// keyList collects an object's groups.
type keyList []Key

// add leaves out the ID 0, which stands for none.
func (l *keyList) add(kind keyKind, ids ...ID) {
	for _, id := range ids {
		if id != 0 {
			*l = append(*l, idKey(kind, id))
		}
	}
}

// groupsOf returns the groups that an object, which may be nil, belongs to, in order. They depend on nothing but the object.
func groupsOf(object Object) []Key {
	if object == nil {
		return nil
	}
	var keys keyList
	head := object.Head()
	if head.Temporary() {
		keys = append(keys, Key{kind: temporaryObjects})
		keys.add(temporaryWithStorage, object.Storage()...)
	} else {
		keys = append(keys, idKey(permanentInDatabase, head.Database))
	}
	if head.Name.Name != "" {
		keys = append(keys, membersKey(head.Database, head.Schema))
	}
	if dependent, ok := object.(Dependent); ok {
		keys.add(dependentsOfObject, dependent.DependsOn()...)
	}
	if owned, ok := object.(Owned); ok {
		keys.add(objectsNamingRole, owned.OwnerID())
		for _, grant := range owned.AccessControl().Grants() {
			keys.add(objectsNamingRole, grant.Grantee, grant.Grantor)
		}
	}
	keys.add(usersOfObject, UsedBy(object)...)
	keys.add(claimantsOfOID, claimedOIDs(object)...)
	keys.addGroupsOfKind(object)
	slices.SortFunc(keys, Key.Compare)
	return slices.Compact(keys)
}

func (l *keyList) addGroupsOfKind(object Object) {
	switch object := object.(type) {
	case *Table:
		l.addGroupsOfTable(object)
	case *Enum:
		l.add(holderOfOID, object.Array)
	case *Composite:
		l.add(holderOfOID, object.Array)
	case *Routine:
		*l = append(*l, nameKey(routinesWithName, object.Name))
	case *Operator:
		*l = append(*l, nameKey(operatorsWithName, object.Name))
	case *SearchConfiguration:
		l.add(searchConfigurationsInDatabase, object.Database)
	case *Extension:
		l.add(extensionsInDatabase, object.Database)
	case *Collation:
		*l = append(*l, nameKey(collationsWithName, object.Name))
	case *Statistics:
		*l = append(*l, nameKey(statisticsWithName, object.Name))
	case *Policy:
		l.add(policiesOfTable, object.Table)
		l.add(policiesNamingRole, object.Roles...)
	case *Cast:
		l.add(castsInDatabase, object.Database)
	case *Sequence:
		l.add(sequencesOfTable, object.Owner.Table)
	case *Capture:
		*l = append(*l, idKey(capturesInDatabase, object.Database))
	case *Publication:
		*l = append(*l, idKey(publicationsInDatabase, object.Database))
	case *Watch:
		for _, ref := range object.Tables {
			*l = append(*l, idKey(watchesOfID, ref.ID), nameKey(watchesOfName, ref.Name))
		}
	}
}

func (l *keyList) addGroupsOfTable(table *Table) {
	l.add(childrenOfTable, table.Parents...)
	for _, index := range table.Indexes {
		l.add(holderOfOID, index.OID())
		if index.Constraint {
			*l = append(*l, constraintKey(table.Database, index.Name))
		}
	}
	for _, trigger := range table.Triggers {
		if trigger.Constraint {
			*l = append(*l, constraintKey(table.Database, trigger.Name))
		}
	}
	for _, check := range table.Checks {
		*l = append(*l, constraintKey(table.Database, check.Name))
	}
	for _, key := range table.ForeignKeys {
		*l = append(*l, constraintKey(table.Database, key.Name), idKey(referrersOfTable, cmp.Or(key.Parent, table.ID)))
	}
}
