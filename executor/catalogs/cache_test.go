package catalogs

import (
	"fmt"
	"slices"
	"sync"
	"testing"

	"github.com/eddydb/eddy/sql/functions"
	"github.com/eddydb/eddy/sql/modules"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/types"
)

func tableIn(namespace string, id schema.ID) *schema.Table {
	name := schema.Name{Database: schema.DefaultDatabase, Schema: namespace, Name: fmt.Sprint("t", id)}
	table := &schema.Table{Header: schema.Header{ID: id, Name: name}, Indexes: []schema.Index{{ID: id + 1}}}
	table.AddColumn(schema.NewColumn("a", types.Int4))
	return table
}

// installModules registers the types that some catalogs' columns have.
var installModules = sync.OnceFunc(func() { functions.Install(modules.Add) })

func TestChangeComputesOnlyItsOwnRows(t *testing.T) {
	installModules()
	objects := slices.Concat(schema.Initial(), Builtin())
	for i := range schema.ID(100) {
		objects = append(objects, tableIn(schema.Public, schema.FirstUserID+2*i))
	}
	base := schema.NewCatalog(objects...)
	altered := tableIn(schema.Public, schema.FirstUserID)
	temporary := tableIn(schema.TemporarySchema(7), 2*schema.FirstUserID)

	for name, want := range map[string]struct{ altered, temporary int }{
		"pg_class":     {1, 1},
		"pg_attribute": {1 + len(systemColumns), 1 + len(systemColumns)},
		"pg_type":      {2, 2},
		"pg_depend":    {3, 3},
		"pg_namespace": {0, 1},
		"pg_authid":    {0, 0},
	} {
		table := base.Lookup(schema.Name{Schema: schema.PGCatalog, Name: name}).(*schema.Table)
		cache := newTableCache(cacheKey{database: schema.DefaultDatabase, table: table})
		catalog := base
		computedFor := func(changes ...schema.Change) int {
			before := cache.computed
			catalog = catalog.With(changes...)
			if _, err := cache.index(catalog, table.Primary()); err != nil {
				t.Fatal(err)
			}
			return cache.computed - before
		}
		computedFor()
		got := []int{
			computedFor(schema.Change{ID: altered.ID, Object: altered}),
			computedFor(schema.Change{ID: temporary.ID, Object: temporary}),
			computedFor(schema.Change{ID: temporary.ID}),
		}
		if !slices.Equal(got, []int{want.altered, want.temporary, 0}) {
			t.Errorf("%s: computed %v rows, want %v and then none", name, got, want)
		}
	}
}
