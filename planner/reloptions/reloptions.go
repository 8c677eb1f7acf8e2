package reloptions

import (
	"math"
	"slices"
	"strconv"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/eddydb/eddy/planner/syntax"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
)

// What tunes PostgreSQL's heap, vacuum and statistics changes no result. It is checked, and only an index keeps it, to show it.

// Parameter is the range of a storage parameter. The zero parameter is a Boolean.
type Parameter struct {
	low, high float64
	words     []string // taken besides a Boolean
}

var (
	fillFactor  = Parameter{low: 10, high: 100}
	anyCount    = Parameter{high: math.MaxInt32}
	scaleFactor = Parameter{high: 100}

	Table = map[string]Parameter{
		"fillfactor": fillFactor, "toast_tuple_target": {low: 128, high: 8160}, "parallel_workers": {high: 1024},
		"autovacuum_enabled": {}, "vacuum_truncate": {}, "user_catalog_table": {}, "vacuum_index_cleanup": {words: []string{"auto"}},
		"autovacuum_vacuum_threshold": anyCount, "autovacuum_analyze_threshold": anyCount,
		"autovacuum_vacuum_insert_threshold": {low: -1, high: math.MaxInt32}, "log_autovacuum_min_duration": {low: -1, high: math.MaxInt32},
		"autovacuum_vacuum_scale_factor": scaleFactor, "autovacuum_analyze_scale_factor": scaleFactor,
		"autovacuum_vacuum_insert_scale_factor": scaleFactor, "autovacuum_freeze_table_age": {high: 2e9},
		"autovacuum_vacuum_cost_delay": {high: 100}, "autovacuum_vacuum_cost_limit": {low: 1, high: 10000},
		"autovacuum_freeze_min_age": {high: 1e9}, "autovacuum_freeze_max_age": {low: 1e5, high: 2e9},
		"autovacuum_multixact_freeze_min_age": {high: 1e9}, "autovacuum_multixact_freeze_max_age": {low: 1e4, high: 2e9},
		"autovacuum_multixact_freeze_table_age": {high: 2e9},
	}
	Index  = map[string]Parameter{"fillfactor": fillFactor, "deduplicate_items": {}}
	GiST   = map[string]Parameter{"fillfactor": fillFactor, "buffering": {words: []string{"auto"}}}
	GIN    = map[string]Parameter{"fastupdate": {}, "gin_pending_list_limit": {low: 64, high: math.MaxInt32}}
	SPGiST = map[string]Parameter{"fillfactor": fillFactor}
	BRIN   = map[string]Parameter{"pages_per_range": {low: 1, high: 131072}, "autosummarize": {}}
	Column = map[string]Parameter{"n_distinct": {low: -1, high: math.MaxFloat64}, "n_distinct_inherited": {low: -1, high: math.MaxFloat64}}
)

// Check refuses an option that is not among the known parameters, or is out of its range.
func Check(known map[string]Parameter, options []*pg.Node) error {
	var seen []string
	for _, node := range options {
		option := node.GetDefElem()
		name, value := option.Defname, syntax.OptionValue(option)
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
			n, err := strconv.ParseFloat(value, 64)
			if err != nil {
				return sqlerr.New(sqlerr.InvalidParameterValue, "invalid value for numeric option \"%s\": %s", name, value)
			}
			if n < p.low || n > p.high {
				return sqlerr.New(sqlerr.InvalidParameterValue, "value %s out of bounds for option \"%s\"", value, name).
					WithDetail("Valid values are between \"%.0f\" and \"%.0f\".", p.low, p.high)
			}
		}
		seen = append(seen, option.Defnamespace+name)
	}
	return nil
}

// View holds the parameters of a view.
var View = map[string]Parameter{"security_barrier": {}, "security_invoker": {}}

// The options of operator classes.
var (
	Signature   = map[string]Parameter{"siglen": {low: 1, high: 2024}}
	MinMaxMulti = map[string]Parameter{"values_per_range": {low: 8, high: 256}}
	Bloom       = map[string]Parameter{
		"n_distinct_per_range": {low: -1, high: math.MaxInt32}, "false_positive_rate": {low: 0.0001, high: 0.25},
	}
)

// Without returns a list of name=value, less those that options name.
func Without(list []string, options []*pg.Node) []string {
	return slices.DeleteFunc(slices.Clone(list), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return syntax.HasOption(options, name)
	})
}

// With returns a list of name=value, with options that have been checked at its end.
func With(list []string, options []*pg.Node) []string {
	list = Without(list, options)
	for _, node := range options {
		option := node.GetDefElem()
		list = append(list, option.Defname+"="+syntax.OptionValue(option))
	}
	return list
}
