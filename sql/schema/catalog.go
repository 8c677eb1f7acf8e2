package schema

import (
	"iter"
	"slices"
	"strings"
)

// Catalog is one version of all objects in all databases. It is immutable, so two equal pointers mean that nothing has changed.
//
// Only Object, Lookup, Objects, Len and group read the version, and each notes its Key. All other methods are built on them.
type Catalog struct {
	*version
	// reads is nil, except in a view from Record.
	reads *Reads
}

// Object returns the object with an ID, or nil.
func (c *Catalog) Object(id ID) Object {
	c.note(idKey(objectWithID, id))
	return c.objects.get(id)
}

// Lookup returns the object that takes up a name, or nil. For the name of an
// index, that is its table.
func (c *Catalog) Lookup(name Name) Object {
	if IsSystem(name.Schema) {
		name.Database = Shared
	}
	key := nameKey(objectWithName, name)
	c.note(key)
	if leaf := find(c.names, key); leaf != nil {
		return leaf.object
	}
	return nil
}

// Objects yields every object in order of ID. A plan that calls it is outdated by any DDL.
func (c *Catalog) Objects() iter.Seq[Object] {
	c.note(Key{kind: allObjects})
	return c.objects.all
}

// Len returns the number of objects. It is for estimates: recorded reads outlive a small change to it.
func (c *Catalog) Len() int {
	c.note(Key{kind: objectCount})
	return c.count
}

func (c *Catalog) group(key Key) *objectSet {
	c.note(key)
	return find(c.groups, key)
}

// Names yields the names that an object, which may be nil, takes up. Routines, operators, extensions, collations
// and statistics have their names without taking them up.
func Names(object Object) iter.Seq[Name] {
	return func(yield func(Name) bool) {
		switch object.(type) {
		case nil, *Routine, *Operator, *Extension, *SearchConfiguration, *Collation, *Statistics:
			return
		}
		name := object.Head().Name
		if name.Name == "" || !yield(name) {
			return
		}
		if table, ok := object.(*Table); ok {
			for _, index := range table.Indexes {
				if index.Name != "" && !yield(name.Sibling(index.Name)) {
					return
				}
			}
		}
	}
}

// Search looks a name up in its schema or, if it has none, in each of path. It
// returns the full name that it found.
func (c *Catalog) Search(name Name, path []string) (Object, Name) {
	for _, schema := range schemasToSearch(name, path) {
		name.Schema = Unaliased(schema)
		if schema == "" {
			continue
		}
		if object := c.Lookup(name); object != nil {
			return object, name
		}
	}
	return nil, name
}

func schemasToSearch(name Name, path []string) []string {
	switch {
	case name.Schema == TemporaryAlias || name.Temporary():
		return []string{temporaryIn(path, name.Schema)}
	case name.Schema != "":
		return []string{name.Schema}
	case !strings.HasPrefix(name.Name, "pg_") || slices.Contains(path, PGCatalog):
		return path
	}
	// pg_catalog, whose names all start with pg_, comes before everything but the temporary schema.
	position := 0
	if len(path) > 0 && IsTemporary(path[0]) {
		position = 1
	}
	return slices.Insert(slices.Clone(path), position, PGCatalog)
}

// Follow returns the table that ref means, or nil.
func (c *Catalog) Follow(ref TableRef) *Table {
	if table, ok := c.Lookup(ref.Name).(*Table); ok && table.Name == ref.Name {
		return table
	}
	table, _ := c.Object(ref.ID).(*Table)
	return table
}

// WatchesOf returns the watches on a table and on those above it. One may be listed twice.
func (c *Catalog) WatchesOf(id ID) []*Watch {
	table, exists := c.Object(id).(*Table)
	if !exists {
		return nil
	}
	watches := listOf[*Watch](c.group(nameKey(watchesOfName, table.Name)))
	for _, parent := range table.Parents {
		watches = append(watches, c.WatchesOf(parent)...)
	}
	meansTable := func(ref TableRef) bool { return ref.Name != table.Name && c.Follow(ref) == table }
	for _, watch := range listOf[*Watch](c.group(idKey(watchesOfID, id))) {
		if slices.ContainsFunc(watch.Tables, meansTable) {
			watches = append(watches, watch)
		}
	}
	return watches
}

// Index returns the index with an OID, and its table, or nil.
func (c *Catalog) Index(id ID) (*Table, *Index) {
	table, ok := c.holderOf(id).(*Table)
	if !ok {
		return nil, nil
	}
	position := slices.IndexFunc(table.Indexes, func(index Index) bool { return index.OID() == id })
	return table, &table.Indexes[position]
}

// holderOf returns the table for an index's OID, the element for an array type's, and otherwise nil.
func (c *Catalog) holderOf(oid ID) Object { return c.group(idKey(holderOfOID, oid)).first() }

// PermanentObjects returns a database's objects that are not temporary, in order of ID.
func (c *Catalog) PermanentObjects(database ID) []Object {
	return listOf[Object](c.group(idKey(permanentInDatabase, database)))
}

// TemporaryObjects returns those of all sessions and databases, in order of ID.
func (c *Catalog) TemporaryObjects() []Object {
	return listOf[Object](c.group(Key{kind: temporaryObjects}))
}

// IsTemporaryStorage reports whether an ID is in the Storage of a temporary object.
func (c *Catalog) IsTemporaryStorage(id ID) bool {
	return c.group(idKey(temporaryWithStorage, id)) != nil
}
