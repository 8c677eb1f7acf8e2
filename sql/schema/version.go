package schema

import (
	"iter"
	"slices"
	"sync"

	"github.com/tidwall/btree"
)

// version holds a catalog's objects and their indexes. Only With changes one, before anybody else has it.
type version struct {
	// plain is the Catalog that records nothing.
	plain Catalog

	objects *objectSet
	count   int
	// names has one object for each key. An index's name has its table.
	names  *keyIndex
	groups *keyIndex
	// permanent is what objects was after the last change to an object that is not temporary.
	permanent *objectSet

	// rights caches the results of RightsOf.
	rights sync.Map
	// partitionMaps caches the results of PartitionMap.
	partitionMaps sync.Map
	// copying guards Copy, which writes to a part of a tree that readers never use.
	copying sync.Mutex
}

type keyIndex = btree.BTreeG[keyEntry]

type keyEntry struct {
	key     Key
	objects *objectSet
}

func newKeyIndex() *keyIndex {
	less := func(a, b keyEntry) bool { return a.key.Compare(b.key) < 0 }
	// The nodes are small because each change copies a path of them.
	return btree.NewBTreeGOptions(less, btree.Options{Degree: 8, NoLocks: true})
}

func find(index *keyIndex, key Key) *objectSet {
	entry, _ := index.Get(keyEntry{key: key})
	return entry.objects
}

// Change defines an object or, if Object is nil, drops it.
type Change struct {
	ID     ID
	Object Object
}

// NewCatalog returns a catalog of the given objects.
func NewCatalog(objects ...Object) *Catalog {
	empty := &Catalog{version: &version{names: newKeyIndex(), groups: newKeyIndex()}}
	changes := make([]Change, len(objects))
	for i, object := range objects {
		changes[i] = Change{ID: object.Head().ID, Object: object}
	}
	return empty.With(changes...)
}

// With returns the catalog after changes. Names may pass between objects in any
// order, as long as they are unique in the end.
func (c *Catalog) With(changes ...Change) *Catalog {
	next := c.clone()
	catalog := &next.plain
	if c.reads != nil {
		catalog = c.reads.View(catalog)
	}
	changes = lastOfEach(changes)
	changesPermanent := false
	for _, change := range changes {
		if isPermanent(catalog.Object(change.ID)) || isPermanent(change.Object) {
			changesPermanent = true
		}
		next.put(change)
	}
	catalog.linkTypes(changes)
	if changesPermanent {
		next.permanent = next.objects
	}
	return catalog
}

func isPermanent(object Object) bool { return object != nil && !object.Head().Temporary() }

// lastOfEach leaves out the changes that a later one replaces.
func lastOfEach(changes []Change) []Change {
	last := map[ID]int{}
	for i, change := range changes {
		last[change.ID] = i
	}
	kept := make([]Change, 0, len(last))
	for i, change := range changes {
		if last[change.ID] == i {
			kept = append(kept, change)
		}
	}
	return kept
}

func (v *version) clone() *version {
	v.copying.Lock()
	defer v.copying.Unlock()
	next := &version{objects: v.objects, count: v.count, names: v.names.Copy(), groups: v.groups.Copy(), permanent: v.permanent}
	next.plain.version = next
	return next
}

// put applies one change to the objects and to both indexes.
func (v *version) put(change Change) {
	id := change.ID
	old := v.objects.get(id)
	if old != nil {
		v.count--
	}
	var leaf *objectSet
	if change.Object != nil {
		leaf = &objectSet{id: id, object: change.Object}
		v.count++
	}
	v.objects = v.objects.with(id, leaf)

	for name := range Names(old) {
		key := nameKey(objectWithName, name)
		if find(v.names, key).get(id) != nil { // or else another object has already taken it
			v.names.Delete(keyEntry{key: key})
		}
	}
	for name := range Names(change.Object) {
		v.names.Set(keyEntry{nameKey(objectWithName, name), leaf})
	}

	groups := groupsOf(change.Object)
	for _, key := range groupsOf(old) {
		if _, stays := slices.BinarySearchFunc(groups, key, Key.Compare); !stays {
			v.putInGroup(key, id, nil)
		}
	}
	for _, key := range groups {
		v.putInGroup(key, id, leaf)
	}
}

func (v *version) putInGroup(key Key, id ID, leaf *objectSet) {
	entry := keyEntry{key, find(v.groups, key).with(id, leaf)}
	if entry.objects == nil {
		v.groups.Delete(entry)
	} else {
		v.groups.Set(entry)
	}
}

// ChangesSince yields, in order of ID, the changes that turn another catalog into this one.
// It takes time for what differs, if both come from one NewCatalog.
func (c *Catalog) ChangesSince(other *Catalog) iter.Seq[Change] {
	from := other.Unrecorded().objects
	to := c.Unrecorded().objects
	return func(yield func(Change) bool) { diff(from, to, topShift, yield) }
}

// SamePermanentObjects reports whether nothing but changes to temporary objects lies between two catalogs.
// The other may be nil.
func (c *Catalog) SamePermanentObjects(other *Catalog) bool {
	return other != nil && c.Unrecorded().permanent == other.Unrecorded().permanent
}
