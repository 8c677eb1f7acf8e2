package ddl

import (
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/eddydb/eddy/planner/indexing"
	"github.com/eddydb/eddy/planner/reloptions"
	"github.com/eddydb/eddy/planner/syntax"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
)

// setClass gives a key the operator class that was written for it, with its options.
func (t *indexEdit) setClass(key *schema.IndexColumn, element *pg.IndexElem, method *indexing.Method, keyType *types.Type) (err error) {
	parts := syntax.Words(element.Opclass)
	name := parts[len(parts)-1]
	class := method.Class(name, keyType)
	home := schema.PGCatalog
	if class.Extension != "" {
		extension := t.Catalog.Extension(t.Database, class.Extension)
		if extension == nil || len(parts) == 1 && extension.Qualifier(t.SearchPath) != "" {
			return indexing.ErrNoClass(method.Name, name)
		}
		home = extension.Schema
	}
	if len(parts) > 1 && parts[len(parts)-2] != home {
		return indexing.ErrNoClass(method.Name, strings.Join(parts, "."))
	}
	key.Class, err = method.CheckColumn(name, keyType)
	if err != nil || element.Opclassopts == nil {
		return err
	}
	if class.Options == nil {
		return sqlerr.New(sqlerr.InvalidParameterValue, "operator class %s has no options", name)
	}
	key.Class = name
	key.Options = reloptions.With(nil, element.Opclassopts)
	return reloptions.Check(class.Options, element.Opclassopts)
}

// settleClass fails unless an index accepts a type for the key at a position. It notes which extension that needs.
func (t *indexEdit) settleClass(index *schema.Index, position int, keyType *types.Type) error {
	method := indexing.MethodOf(index)
	key := index.Columns[position]
	if _, err := method.CheckColumn(key.Class, keyType); err != nil {
		return err
	}
	key.Extension = 0
	if !method.Ordered { // a B-tree's class comes with its type
		if name := method.Class(key.Class, keyType).Extension; name != "" {
			extension := t.Catalog.Extension(t.Database, name)
			if extension == nil {
				return indexing.ErrNoDefaultClass(method.Name, keyType)
			}
			key.Extension = extension.ID
		}
	}
	index.Columns = slices.Clone(index.Columns)
	index.Columns[position] = key
	if key.Excludes == "" {
		return nil
	}
	return indexing.CheckExclusion(method, key.Class, keyType, key.Excludes)
}
