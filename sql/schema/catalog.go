package schema

import (
	"cmp"
	"iter"
	"slices"
	"strings"
	"sync"

	"github.com/tidwall/btree"
)

// Catalog is one version of all objects in all databases. It is immutable, so
// two equal pointers mean that nothing has changed.
type Catalog struct {
	byID       *btree.BTreeG[Change]
	byName     *btree.BTreeG[named]
	watches    func() map[ID][]*Watch
	captures   func() map[ID][]*Capture
	referrers  func() map[ID][]Reference
	dependents func() map[ID][]Object
	members    func() map[Name][]Object
	owned      func() map[ID][]*Sequence
	// rights remembers the answers of RightsOf.
	rights  sync.Map
	holders func() map[ID]Object
	// copying guards Copy, which writes to a part of a tree that readers never
	// use. The trees' own locks are off: with them, a lookup made during Objects
	// would deadlock with a concurrent With.
	copying sync.Mutex
}

// Change defines an object or, if Object is nil, drops it.
type Change struct {
	ID     ID
	Object Object
}

// named maps a name to its object. An index's name maps to its table.
type named struct {
	name   Name
	object Object
}

// NewCatalog returns a catalog of the given objects.
func NewCatalog(objects ...Object) *Catalog {
	unlocked := btree.Options{NoLocks: true}
	empty := &Catalog{
		byID: btree.NewBTreeGOptions(func(a, b Change) bool { return a.ID < b.ID }, unlocked),
		byName: btree.NewBTreeGOptions(func(a, b named) bool {
			x, y := a.name, b.name
			return cmp.Or(cmp.Compare(x.Name, y.Name), cmp.Compare(x.Schema, y.Schema), cmp.Compare(x.Database, y.Database)) < 0
		}, unlocked),
	}
	changes := make([]Change, len(objects))
	for i, object := range objects {
		changes[i] = Change{ID: object.Head().ID, Object: object}
	}
	return empty.With(changes...)
}

// With returns the catalog after changes. Names may pass between objects in any
// order, as long as they are unique in the end.
func (c *Catalog) With(changes ...Change) *Catalog {
	c.copying.Lock()
	next := &Catalog{byID: c.byID.Copy(), byName: c.byName.Copy()}
	c.copying.Unlock()
	next.watches, next.captures = sync.OnceValue(next.indexWatches), sync.OnceValue(next.indexCaptures)
	next.dependents, next.members = sync.OnceValue(next.indexDependents), sync.OnceValue(next.indexMembers)
	next.referrers = sync.OnceValue(next.indexReferrers)
	next.owned, next.holders = sync.OnceValue(next.indexOwned), sync.OnceValue(next.indexHolders)
	for _, change := range changes {
		for name := range Names(c.Object(change.ID)) {
			next.byName.Delete(named{name: name})
		}
		if change.Object == nil {
			next.byID.Delete(change)
		} else {
			next.byID.Set(change)
		}
	}
	for _, change := range next.link(changes) {
		object := next.Object(change.ID)
		for name := range Names(object) {
			next.byName.Set(named{name, object})
		}
	}
	return next
}

// Names yields the names that an object, which may be nil, takes up.
func Names(object Object) iter.Seq[Name] {
	return func(yield func(Name) bool) {
		if object == nil {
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

// Object returns the object with an ID, or nil.
func (c *Catalog) Object(id ID) Object {
	found, _ := c.byID.Get(Change{ID: id})
	return found.Object
}

// Lookup returns the object that takes up a name, or nil. For the name of an
// index, that is its table.
func (c *Catalog) Lookup(name Name) Object {
	if IsSystem(name.Schema) {
		name.Database = Shared
	}
	found, _ := c.byName.Get(named{name: name})
	return found.object
}

// Search looks a name up in its schema or, if it has none, in each of path. It
// returns the full name that it found.
func (c *Catalog) Search(name Name, path []string) (Object, Name) {
	if name.Schema == TemporaryAlias || name.Temporary() {
		path = []string{temporaryIn(path, name.Schema)}
	} else if name.Schema != "" {
		path = []string{name.Schema}
	} else if strings.HasPrefix(name.Name, "pg_") && !slices.Contains(path, PGCatalog) { // as all of its names start
		first := 0
		if len(path) > 0 && IsTemporary(path[0]) {
			first = 1
		}
		path = slices.Insert(slices.Clone(path), first, PGCatalog)
	}
	for _, name.Schema = range path {
		if object := c.Lookup(name); object != nil && name.Schema != "" {
			return object, name
		}
	}
	return nil, name
}

// Follow returns the table that ref means, or nil.
func (c *Catalog) Follow(ref TableRef) *Table {
	if table, ok := c.Lookup(ref.Name).(*Table); ok && table.Name == ref.Name {
		return table
	}
	table, _ := c.Object(ref.ID).(*Table)
	return table
}

// Objects yields every object in order of ID.
func (c *Catalog) Objects() iter.Seq[Object] {
	return func(yield func(Object) bool) {
		c.byID.Scan(func(entry Change) bool { return yield(entry.Object) })
	}
}

// WatchesOf returns the watches on a table.
func (c *Catalog) WatchesOf(table ID) []*Watch { return c.watches()[table] }

func (c *Catalog) indexWatches() map[ID][]*Watch {
	watches := map[ID][]*Watch{}
	for object := range c.Objects() {
		watch, ok := object.(*Watch)
		if !ok {
			continue
		}
		for _, ref := range watch.Tables {
			if table := c.Follow(ref); table != nil {
				watches[table.ID] = append(watches[table.ID], watch)
			}
		}
	}
	return watches
}

// Len returns the number of objects.
func (c *Catalog) Len() int { return c.byID.Len() }

// Index returns the index with an OID, and its table, or nil.
func (c *Catalog) Index(id ID) (*Table, *Index) {
	table, ok := c.holders()[id].(*Table)
	if !ok {
		return nil, nil
	}
	return table, &table.Indexes[slices.IndexFunc(table.Indexes, func(index Index) bool { return index.OID() == id })]
}

// ObjectsWhere returns the objects whose header matches.
func (c *Catalog) ObjectsWhere(matches func(Header) bool) (objects []Object) {
	for object := range c.Objects() {
		if matches(object.Head()) {
			objects = append(objects, object)
		}
	}
	return objects
}

// indexHolders maps the OID of an index to its table, and that of an array type to its element.
func (c *Catalog) indexHolders() map[ID]Object {
	holders := map[ID]Object{}
	for object := range c.Objects() {
		switch holder := object.(type) {
		case *Table:
			for _, index := range holder.Indexes {
				if index.OID() != 0 { // some built-in tables' indexes have no ID
					holders[index.OID()] = holder
				}
			}
		case *Enum:
			holders[holder.Array] = holder
		case *Composite:
			holders[holder.Array] = holder
		}
	}
	return holders
}
