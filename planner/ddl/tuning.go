package ddl

import (
	"cmp"
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/eddydb/eddy/planner/indexing"
	"github.com/eddydb/eddy/planner/reloptions"
	"github.com/eddydb/eddy/planner/syntax"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/sqlerr"
)

func checkTablespace(name string) error {
	if name == "" || name == "pg_default" {
		return nil
	}
	return sqlerr.New(sqlerr.UndefinedObject, "tablespace \"%s\" does not exist", name)
}

func checkTableMethod(name string) error {
	if name == "" || name == "heap" {
		return nil
	}
	return sqlerr.New(sqlerr.UndefinedObject, "access method \"%s\" does not exist", name)
}

// checkStorage checks a column's STORAGE and COMPRESSION, either of which may be empty.
func checkStorage(column *schema.Column, storage, compression string) error {
	storage, fixed := strings.ToLower(storage), column.Type.Size != -1
	switch {
	case !slices.Contains([]string{"", "default", "plain", "main", "external", "extended"}, storage):
		return sqlerr.New(sqlerr.InvalidParameterValue, "invalid storage type \"%s\"", storage)
	case fixed && storage != "" && storage != "default" && storage != "plain":
		return sqlerr.New(sqlerr.FeatureNotSupported, "column data type %s can only have storage PLAIN", column.Type.Type)
	case compression == "" || compression == "default":
	case fixed:
		return sqlerr.New(sqlerr.FeatureNotSupported, "column data type %s does not support compression", column.Type.Type)
	case compression != "pglz" && compression != "lz4":
		return sqlerr.New(sqlerr.InvalidParameterValue, "invalid compression method \"%s\"", compression)
	}
	return nil
}

// tuneRelation checks a command that any kind of relation takes, and reports whether it is one.
func tuneRelation(command *pg.AlterTableCmd, parameters map[string]reloptions.Parameter) (bool, error) {
	switch command.Subtype {
	case pg.AlterTableType_AT_SetTableSpace:
		return true, checkTablespace(command.Name)
	case pg.AlterTableType_AT_SetRelOptions:
		return parameters != nil, reloptions.Check(parameters, command.Def.GetList().Items)
	case pg.AlterTableType_AT_ResetRelOptions:
		return parameters != nil, nil
	case pg.AlterTableType_AT_SetLogged, pg.AlterTableType_AT_SetUnLogged:
		return true, nil
	}
	return false, nil
}

// tune checks a command that changes nothing, and refuses any other.
func (t *tableEdit) tune(command *pg.AlterTableCmd) error {
	if tuned, err := tuneRelation(command, reloptions.Table); tuned {
		return err
	}
	switch command.Subtype {
	case pg.AlterTableType_AT_DropCluster, pg.AlterTableType_AT_DropOids:
		return nil
	case pg.AlterTableType_AT_SetAccessMethod:
		return checkTableMethod(command.Name)
	case pg.AlterTableType_AT_ClusterOn:
		_, err := t.ownIndex(command.Name)
		return err
	}
	return sqlerr.Unsupported("ALTER TABLE ... %s", syntax.FeatureName(command.Subtype.String()))
}

func (t *tableEdit) ownIndex(name string) (*schema.Index, error) {
	position := t.New.IndexNamed(name)
	if position < 0 {
		return nil, sqlerr.New(sqlerr.UndefinedObject, "index \"%s\" for table \"%s\" does not exist", name, t.New.Name.Name)
	}
	return &t.New.Indexes[position], nil
}

func tuneColumn(column *schema.Column, command *pg.AlterTableCmd) error {
	switch command.Subtype {
	case pg.AlterTableType_AT_SetStatistics:
		if target := command.Def.GetInteger().GetIval(); target < -1 {
			return sqlerr.New(sqlerr.InvalidParameterValue, "statistics target %d is too low", target)
		}
	case pg.AlterTableType_AT_SetOptions:
		return reloptions.Check(reloptions.Column, command.Def.GetList().Items)
	case pg.AlterTableType_AT_SetStorage:
		return checkStorage(column, command.Def.GetString_().GetSval(), "")
	case pg.AlterTableType_AT_SetCompression:
		return checkStorage(column, "", command.Def.GetString_().GetSval())
	}
	return nil
}

// checkIndexMethod returns the method of a new index, if that can do what the statement asks.
func checkIndexMethod(stmt *pg.IndexStmt, excludes bool) (*indexing.Method, error) {
	method, abilities, err := indexing.Resolve(stmt.AccessMethod)
	if err != nil {
		return nil, err
	}
	if lacks := missingAbility(stmt, excludes, abilities); lacks != "" {
		return nil, sqlerr.New(sqlerr.FeatureNotSupported, "access method \"%s\" does not support %s", stmt.AccessMethod, lacks)
	}
	return method, cmp.Or(checkTablespace(stmt.TableSpace), reloptions.Check(abilities.Parameters, stmt.Options))
}

// missingAbility names something that a statement asks for and abilities lack, or returns "".
func missingAbility(stmt *pg.IndexStmt, excludes bool, abilities indexing.Abilities) string {
	switch {
	case stmt.Unique && !abilities.Unique:
		return "unique indexes"
	case stmt.IndexIncludingParams != nil && !abilities.Include:
		return "included columns"
	case len(stmt.IndexParams) > 1 && !abilities.MultiColumn:
		return "multicolumn indexes"
	case excludes && !abilities.Exclusion:
		return "exclusion constraints"
	case abilities.Ordered:
		return ""
	}
	for _, node := range stmt.IndexParams {
		if node.GetIndexElem().Ordering != pg.SortByDir_SORTBY_DEFAULT {
			return "ASC/DESC options"
		}
		if node.GetIndexElem().NullsOrdering != pg.SortByNulls_SORTBY_NULLS_DEFAULT {
			return "NULLS FIRST/LAST options"
		}
	}
	return ""
}
