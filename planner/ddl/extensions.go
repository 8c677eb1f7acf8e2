package ddl

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/eddydb/eddy/planner/syntax"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/sqlerr"
)

// Every database has schema.Extensions, and no other can be added. Dumps and migrations ask for plpgsql all the same.

func builtinExtension(name string) (schema.Extension, error) {
	i := slices.IndexFunc(schema.Extensions, func(e schema.Extension) bool { return e.Name == name })
	if i < 0 {
		return schema.Extension{}, sqlerr.Unsupported("the extension %s", name)
	}
	return schema.Extensions[i], nil
}

func (d *definer) createExtension(stmt *pg.CreateExtensionStmt) error {
	if _, err := syntax.OptionsByName(stmt.Options); err != nil {
		return err
	}
	if _, err := builtinExtension(stmt.Extname); err != nil {
		return err
	}
	if !stmt.IfNotExists {
		return sqlerr.New(sqlerr.DuplicateObject, "extension \"%s\" already exists", stmt.Extname)
	}
	d.Notice(sqlerr.DuplicateObject, "extension \"%s\" already exists, skipping", stmt.Extname)
	return nil
}

// commentOnExtension takes only the comment that the extension has.
func commentOnExtension(name, comment string) error {
	extension, err := builtinExtension(name)
	if err == nil && comment != extension.Comment {
		return sqlerr.Unsupported("changing the comment on the extension %s", name)
	}
	return err
}
