package planner

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/eddydb/eddy/planner/indexing"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
)

// What tunes PostgreSQL's heap, vacuum and statistics changes no result. It is checked, and not kept.

// parameter is the range of a storage parameter. The zero parameter is a Boolean.
type parameter struct {
	low, high float64
	words     []string // taken besides a Boolean
}

var (
	fillFactor  = parameter{low: 10, high: 100}
	anyCount    = parameter{high: math.MaxInt32}
	scaleFactor = parameter{high: 100}

	tableParameters = map[string]parameter{
		"fillfactor": fillFactor, "toast_tuple_target": {low: 128, high: 8160}, "parallel_workers": {high: 1024},
		"autovacuum_enabled": {}, "vacuum_truncate": {}, "user_catalog_table": {}, "vacuum_index_cleanup": {words: []string{"auto"}},
		"autovacuum_vacuum_threshold": anyCount, "autovacuum_analyze_threshold": anyCount,
		"autovacuum_vacuum_insert_threshold": {low: -1, high: math.MaxInt32}, "log_autovacuum_min_duration": {low: -1, high: math.MaxInt32},
		"autovacuum_vacuum_scale_factor": scaleFactor, "autovacuum_analyze_scale_factor": scaleFactor, "autovacuum_vacuum_insert_scale_factor": scaleFactor,
		"autovacuum_vacuum_cost_delay": {high: 100}, "autovacuum_vacuum_cost_limit": {low: 1, high: 10000},
		"autovacuum_freeze_min_age": {high: 1e9}, "autovacuum_freeze_max_age": {low: 1e5, high: 2e9}, "autovacuum_freeze_table_age": {high: 2e9},
		"autovacuum_multixact_freeze_min_age": {high: 1e9}, "autovacuum_multixact_freeze_max_age": {low: 1e4, high: 2e9},
		"autovacuum_multixact_freeze_table_age": {high: 2e9},
	}
	indexParameters  = map[string]parameter{"fillfactor": fillFactor, "deduplicate_items": {}}
	columnParameters = map[string]parameter{"n_distinct": {low: -1, high: math.MaxFloat64}, "n_distinct_inherited": {low: -1, high: math.MaxFloat64}}
)

func checkParameters(known map[string]parameter, options []*pg.Node) error {
	var seen []string
	for _, node := range options {
		option := node.GetDefElem()
		name, value := option.Defname, parameterText(option)
		p, ok := known[name]
		switch on, err := types.Bool.Parse(nil, value); {
		case option.Defnamespace != "" && option.Defnamespace != "toast":
			return sqlerr.New(sqlerr.InvalidParameterValue, "unrecognized parameter namespace \"%s\"", option.Defnamespace)
		case name == "oids" && err == nil && on.Bool():
			return sqlerr.New(sqlerr.FeatureNotSupported, "tables declared WITH OIDS are not supported")
		case name == "oids" && err == nil:
			continue
		case !ok:
			return sqlerr.New(sqlerr.InvalidParameterValue, "unrecognized parameter \"%s\"", name)
		case slices.Contains(seen, option.Defnamespace+name):
			return sqlerr.New(sqlerr.InvalidParameterValue, "parameter \"%s\" specified more than once", name)
		case p.high == 0 && err != nil && !slices.Contains(p.words, value):
			return sqlerr.New(sqlerr.InvalidParameterValue, "invalid value for boolean option \"%s\": %s", name, value)
		case p.high == 0:
		default:
			if n, err := strconv.ParseFloat(value, 64); err != nil {
				return sqlerr.New(sqlerr.InvalidParameterValue, "invalid value for numeric option \"%s\": %s", name, value)
			} else if n < p.low || n > p.high {
				return sqlerr.New(sqlerr.InvalidParameterValue, "value %s out of bounds for option \"%s\"", value, name).
					WithDetail("Valid values are between \"%.0f\" and \"%.0f\".", p.low, p.high)
			}
		}
		seen = append(seen, option.Defnamespace+name)
	}
	return nil
}

// parameterText is optionText for a value that may also be a fraction or a bare word.
func parameterText(option *pg.DefElem) string {
	word := strings.Join(words(option.Arg.GetTypeName().GetNames()), ".")
	return cmp.Or(optionText(option), option.Arg.GetFloat().GetFval(), word)
}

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
func tuneRelation(command *pg.AlterTableCmd, parameters map[string]parameter) (bool, error) {
	switch command.Subtype {
	case pg.AlterTableType_AT_SetTableSpace:
		return true, checkTablespace(command.Name)
	case pg.AlterTableType_AT_SetRelOptions:
		return parameters != nil, checkParameters(parameters, command.Def.GetList().Items)
	case pg.AlterTableType_AT_ResetRelOptions:
		return parameters != nil, nil
	case pg.AlterTableType_AT_SetLogged, pg.AlterTableType_AT_SetUnLogged:
		return true, nil
	}
	return false, nil
}

// tune checks a command that changes nothing, and refuses any other.
func (t *tableEdit) tune(command *pg.AlterTableCmd) error {
	if tuned, err := tuneRelation(command, tableParameters); tuned {
		return err
	}
	switch command.Subtype {
	case pg.AlterTableType_AT_DropCluster, pg.AlterTableType_AT_DropOids, pg.AlterTableType_AT_DisableRowSecurity,
		pg.AlterTableType_AT_NoForceRowSecurity, pg.AlterTableType_AT_EnableTrigUser,
		pg.AlterTableType_AT_DisableTrigUser:
		return nil
	case pg.AlterTableType_AT_SetAccessMethod:
		return checkTableMethod(command.Name)
	case pg.AlterTableType_AT_ClusterOn:
		_, err := t.ownIndex(command.Name)
		return err
	}
	return sqlerr.Unsupported("ALTER TABLE ... %s", featureName(command.Subtype.String()))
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
		return checkParameters(columnParameters, command.Def.GetList().Items)
	case pg.AlterTableType_AT_SetStorage:
		return checkStorage(column, command.Def.GetString_().GetSval(), "")
	case pg.AlterTableType_AT_SetCompression:
		return checkStorage(column, "", command.Def.GetString_().GetSval())
	}
	return nil
}

// checkIndexMethod returns the method of a new index, if that can do what the statement asks.
func checkIndexMethod(stmt *pg.IndexStmt) (*indexing.Method, error) {
	method, abilities, err := indexing.Resolve(stmt.AccessMethod)
	if err != nil {
		return nil, err
	}
	if lacks := missingAbility(stmt, abilities); lacks != "" {
		return nil, sqlerr.New(sqlerr.FeatureNotSupported, "access method \"%s\" does not support %s", stmt.AccessMethod, lacks)
	}
	return method, cmp.Or(checkTablespace(stmt.TableSpace), checkParameters(indexParameters, stmt.Options))
}

// missingAbility names something that a statement asks for and abilities lack, or returns "".
func missingAbility(stmt *pg.IndexStmt, abilities indexing.Abilities) string {
	switch {
	case stmt.Unique && !abilities.Unique:
		return "unique indexes"
	case stmt.IndexIncludingParams != nil && !abilities.Include:
		return "included columns"
	case len(stmt.IndexParams) > 1 && !abilities.MultiColumn:
		return "multicolumn indexes"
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
