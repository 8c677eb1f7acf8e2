package catalogs

import (
	"maps"
	"slices"
	"sync"

	lru "github.com/hashicorp/golang-lru/v2"
	"github.com/tidwall/btree"

	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/types"
)

// The rows of maxCachedTables system tables are kept, over all databases, and for each
// maxCachedIndexes indexes, over all versions of the catalog.
const maxCachedTables, maxCachedIndexes = 256, 12

// noObject owns the general rows.
const noObject schema.ID = 0

type cacheKey struct {
	database      schema.ID
	table         *schema.Table
	withPasswords bool
}

var caches, _ = lru.New[cacheKey, *tableCache](maxCachedTables) // fails only for a size of zero

// tableCache keeps one system table's rows for one database. It holds them as of one catalog, and
// moves to whichever is asked for, older or newer, by computing the objects that differ.
type tableCache struct {
	cacheKey
	filler filler
	// published has unchanging copies of indexes, so that readers of different versions do not move the cache to and fro.
	published *lru.Cache[indexVersion, *Index]

	mu sync.Mutex
	// catalog is nil until the first read.
	catalog *schema.Catalog
	objects map[schema.ID]objectRows
	// failures has the objects whose rows could not be computed.
	failures map[schema.ID]error
	readers  *btree.BTreeG[reader]
	// indexes has those that have been asked for.
	indexes map[*schema.Index]*Index
	// computed counts the rows that have been computed.
	computed int
}

type indexVersion struct {
	catalog *schema.Catalog
	index   *schema.Index
}

// objectRows is what a filler has made of one object, and what it has read to do so.
type objectRows struct {
	rows  [][]types.Value
	reads []schema.Key
	err   error
}

// reader says that an object's rows depend on a key of the catalog.
type reader struct {
	key    schema.Key
	object schema.ID
}

func (r reader) less(other reader) bool {
	if order := r.key.Compare(other.key); order != 0 {
		return order < 0
	}
	return r.object < other.object
}

func cacheOf(key cacheKey) *tableCache {
	if cache, found := caches.Get(key); found {
		return cache
	}
	cache := newTableCache(key)
	if earlier, found, _ := caches.PeekOrAdd(key, cache); found {
		return earlier
	}
	return cache
}

func newTableCache(key cacheKey) *tableCache {
	published, _ := lru.New[indexVersion, *Index](maxCachedIndexes) // fails only for a size of zero
	return &tableCache{
		cacheKey:  key,
		filler:    choose(key.withPasswords, rolesWithPasswords, fillers[key.table.Name.Name]),
		published: published,
		objects:   map[schema.ID]objectRows{},
		failures:  map[schema.ID]error{},
		readers:   btree.NewBTreeGOptions(reader.less, btree.Options{NoLocks: true}),
		indexes:   map[*schema.Index]*Index{},
	}
}

// index returns one of the table's indexes as of a catalog.
func (c *tableCache) index(catalog *schema.Catalog, definition *schema.Index) (*Index, error) {
	wanted := indexVersion{catalog.Unrecorded(), definition}
	if index, found := c.published.Get(wanted); found {
		return index, nil
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.moveTo(wanted.catalog)
	if len(c.failures) > 0 {
		return nil, c.failures[slices.Min(slices.Collect(maps.Keys(c.failures)))]
	}
	if c.indexes[definition] == nil {
		index := newIndex(c.table, definition)
		for _, id := range slices.Sorted(maps.Keys(c.objects)) {
			index.insert(id, c.objects[id].rows)
		}
		c.indexes[definition] = index
	}
	index := c.indexes[definition].clone()
	c.published.Add(wanted, index)
	return index, nil
}

// moveTo changes nothing until it has computed all, so a filler that panics leaves the cache as it was.
func (c *tableCache) moveTo(catalog *schema.Catalog) {
	stale := c.staleIn(catalog)
	if len(stale) > 0 {
		out := newRows(c.table)
		fresh := make([]objectRows, len(stale))
		for i, id := range stale {
			fresh[i] = c.compute(catalog, id, out.emptyCopy())
		}
		for i, id := range stale {
			c.forget(id)
			c.store(id, fresh[i])
		}
	}
	c.catalog = catalog
}

// staleIn returns the objects whose rows may be different in a catalog: those that have changed, and those that have read them.
func (c *tableCache) staleIn(catalog *schema.Catalog) (stale []schema.ID) {
	switch {
	case c.filler.general == nil && c.filler.ofObject == nil:
		return nil
	case c.catalog == nil:
		stale = append(stale, noObject)
		for object := range catalog.Objects() {
			stale = append(stale, object.Head().ID)
		}
		return stale
	}
	changedKeys := map[schema.Key]bool{}
	for change := range catalog.ChangesSince(c.catalog) {
		stale = append(stale, change.ID)
		for _, key := range slices.Concat(schema.KeysOf(c.catalog.Object(change.ID)), schema.KeysOf(change.Object)) {
			changedKeys[key] = true
		}
	}
	for key := range changedKeys {
		c.readers.Ascend(reader{key: key}, func(r reader) bool {
			if r.key == key {
				stale = append(stale, r.object)
			}
			return r.key == key
		})
	}
	slices.Sort(stale)
	return slices.Compact(stale)
}

func (c *tableCache) compute(catalog *schema.Catalog, id schema.ID, out *rows) objectRows {
	view, reads := catalog.Record()
	v := version{view, c.database}
	object := catalog.Object(id)
	switch {
	case id == noObject && c.filler.general != nil:
		c.filler.general(v, out)
	case object != nil && c.filler.ofObject != nil && c.lists(object):
		c.filler.ofObject(v, out, object)
	}
	reads.Stop()
	c.computed += len(out.list)
	return objectRows{rows: out.list, reads: reads.Keys(), err: out.err}
}

// lists reports whether an object may have rows in the table.
func (c *tableCache) lists(object schema.Object) bool {
	if c.filler.allDatabases {
		return true
	}
	head := object.Head()
	switch object.(type) {
	case *schema.Role, *schema.Database:
		return c.filler.shared
	case *schema.Cast, *schema.Policy: // which have no name
		return !c.filler.shared && head.Database == c.database
	}
	return !c.filler.shared && head.Name.Name != "" && head.SeenFrom(c.database)
}

func (c *tableCache) forget(id schema.ID) {
	old := c.objects[id]
	for _, index := range c.indexes {
		index.remove(id, old.rows)
	}
	for _, key := range old.reads {
		c.readers.Delete(reader{key, id})
	}
	delete(c.objects, id)
	delete(c.failures, id)
}

func (c *tableCache) store(id schema.ID, fresh objectRows) {
	for _, index := range c.indexes {
		index.insert(id, fresh.rows)
	}
	for _, key := range fresh.reads {
		c.readers.Set(reader{key, id})
	}
	if len(fresh.rows) > 0 || len(fresh.reads) > 0 {
		c.objects[id] = fresh
	}
	if fresh.err != nil {
		c.failures[id] = fresh.err
	}
}
