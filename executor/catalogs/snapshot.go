package catalogs

import (
	"bytes"
	"slices"
	"sync"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/eddydb/eddy/sql/functions"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/types"
	"github.com/eddydb/eddy/storage"
)

// maxSnapshots bounds the versions whose rows are kept, and maxVersions those of one database.
const maxSnapshots, maxVersions = 16, 3

// version is one database in one catalog.
type version struct {
	catalog  *schema.Catalog
	database schema.ID
}

// snapshot holds what has been computed from a version. Nothing in it changes once computed.
type snapshot struct {
	version
	// objects are those with names that the database sees, in order of ID.
	objects     func() []schema.Object
	relations   func() []relation
	constraints func() *numbered[constraint]
	defaults    func() *numbered[columnDefault]

	mu      sync.Mutex
	indexes map[*schema.Index]func() (Index, error)
	// unmasked has those of pg_authid with its passwords.
	unmasked map[*schema.Index]Index
}

var snapshots, _ = lru.New[version, *snapshot](maxSnapshots) // fails only for a size of zero

func snapshotOf(ctx *functions.Context) *snapshot {
	v := version{ctx.Catalog, ctx.Database}
	s, found := snapshots.Get(v)
	if !found {
		s = &snapshot{version: v, indexes: map[*schema.Index]func() (Index, error){}, unmasked: map[*schema.Index]Index{}}
		s.objects, s.relations = sync.OnceValue(s.listObjects), sync.OnceValue(s.listRelations)
		s.constraints, s.defaults = sync.OnceValue(s.listConstraints), sync.OnceValue(s.listDefaults)
		snapshots.Add(v, s)
		siblings := slices.DeleteFunc(snapshots.Keys(), func(other version) bool { return other.database != v.database })
		for _, oldest := range siblings[:max(0, len(siblings)-maxVersions)] {
			snapshots.Remove(oldest)
		}
	}
	return s
}

func (s *snapshot) listObjects() (objects []schema.Object) {
	for object := range s.catalog.Objects() {
		if head := object.Head(); head.Name.Name != "" && head.SeenFrom(s.database) {
			objects = append(objects, object)
		}
	}
	return objects
}

// objectsOf returns the objects of one kind.
func objectsOf[T schema.Object](s *snapshot) (list []T) {
	for _, object := range s.objects() {
		if wanted, ok := object.(T); ok {
			list = append(list, wanted)
		}
	}
	return list
}

// Index is a catalog's rows in the order of keys, which have the form of stored ones.
type Index []entry

type entry struct {
	key []byte
	row []types.Value
}

// IndexOf returns an index of a table of Builtin, as the statement's catalog and database fill it.
func IndexOf(ctx *functions.Context, table *schema.Table, index *schema.Index) (Index, error) {
	s := snapshotOf(ctx)
	shared, err := s.index(table, index)
	if err != nil {
		return nil, err
	}
	if table.ID == pgAuthid && ctx.Rights != nil && ctx.Rights.Superuser {
		return s.withVerifiers(table, index, shared), nil
	}
	return withPublications(ctx, table, index, shared)
}

func (s *snapshot) index(table *schema.Table, index *schema.Index) (Index, error) {
	s.mu.Lock()
	build := s.indexes[index]
	if build == nil {
		build = sync.OnceValues(func() (Index, error) { return s.buildIndex(table, index) })
		s.indexes[index] = build
	}
	s.mu.Unlock()
	return build()
}

func (s *snapshot) buildIndex(table *schema.Table, index *schema.Index) (entries Index, err error) {
	if index == table.Primary() {
		entries, err = s.fill(table)
	} else {
		entries, err = s.index(table, table.Primary())
		entries = slices.Clone(entries)
	}
	return sortedBy(table, index, entries), err
}

// sortedBy gives entries the keys of an index, and sorts them in place.
func sortedBy(table *schema.Table, index *schema.Index, entries Index) Index {
	var keys []byte
	for i := range entries {
		start := len(keys)
		keys = storage.AppendPrefix(keys, table.Database, index.ID)
		for _, column := range index.Columns {
			keys = storage.AppendKeyColumn(keys, column, entries[i].row[column.ID-1])
		}
		entries[i].key = keys[start:]
	}
	slices.SortStableFunc(entries, func(a, b entry) int { return bytes.Compare(a.key, b.key) })
	return entries
}

// Scan visits the rows whose keys are in a span. They must not be modified.
func (index Index) Scan(span storage.Span, reverse bool, visit func(row []types.Value) error) error {
	position := func(key []byte) int {
		i, _ := slices.BinarySearchFunc(index, key, func(e entry, key []byte) int { return bytes.Compare(e.key, key) })
		return i
	}
	start, end := position(span.Start), position(span.End)
	for n := range end - start {
		i := start + n
		if reverse {
			i = end - 1 - n
		}
		if err := visit(index[i].row); err != nil {
			return err
		}
	}
	return nil
}

// find returns the row of a catalog that has a primary key, or nil.
func find(ctx *functions.Context, catalog schema.ID, key ...types.Value) (found []types.Value, _ error) {
	table := ctx.Catalog.Object(catalog).(*schema.Table)
	index, err := snapshotOf(ctx).index(table, table.Primary())
	if err == nil && catalog == pgDescription && schema.ID(key[1].Int()) == pgPublication { // others need not pay for the list
		index, err = withPublications(ctx, table, table.Primary(), index)
	}
	if err != nil {
		return nil, err
	}
	prefix := storage.AppendPrefix(nil, table.Database, table.Primary().ID)
	for _, v := range key {
		prefix = types.AppendKey(prefix, v)
	}
	err = index.Scan(storage.PrefixSpan(prefix), false, func(row []types.Value) error {
		found = row
		return nil
	})
	return found, err
}
