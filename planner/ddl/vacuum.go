package ddl

import (
	"cmp"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/eddydb/eddy/planner/bind/scope"
	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/planner/syntax"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/storage/lock"
)

// maintainer plans VACUUM, ANALYZE and REINDEX.
type maintainer struct{ *definer }

// Pebble compacts by itself and the planner keeps no statistics, so VACUUM and ANALYZE
// only check their arguments and take their locks.

var (
	analyzeOptions = []string{"verbose", "skip_locked", "buffer_usage_limit"}
	vacuumOptions  = append([]string{
		"analyze", "freeze", "full", "disable_page_skipping", "index_cleanup", "process_main", "process_toast",
		"truncate", "parallel", "skip_database_stats", "only_database_stats",
	}, analyzeOptions...)
)

func (d *maintainer) vacuum(stmt *pg.VacuumStmt) (plan.Statement, error) {
	d.Plan.Tag = "ANALYZE"
	d.Plan.Writes = false
	known := analyzeOptions
	if stmt.IsVacuumcmd {
		d.Plan.Tag = "VACUUM"

		known = vacuumOptions
	}
	if err := d.checkOptions(stmt.Options, known...); err != nil {
		return nil, err
	}
	full, err := syntax.SwitchedOn(stmt.Options, "full")
	if err != nil {
		return nil, err
	}
	vacuum := &plan.Vacuum{Mode: lock.ShareUpdateExclusive, OnlyAnalyze: !stmt.IsVacuumcmd}
	if full {
		vacuum.Mode = lock.AccessExclusive
	}
	vacuum.SkipLocked, err = syntax.SwitchedOn(stmt.Options, "skip_locked")
	if err != nil {
		return nil, err
	}
	if stmt.Rels == nil {
		vacuum.Tables = d.maintainedTables()
		return vacuum, nil
	}
	vacuum.Tables, err = d.tablesToVacuum(stmt)
	return vacuum, err
}

// tablesToVacuum returns the tables that a statement names, less those that are not the role's to lock.
func (d *maintainer) tablesToVacuum(stmt *pg.VacuumStmt) (tables []*schema.Table, err error) {
	for _, node := range stmt.Rels {
		target := node.GetVacuumRelation()
		if target.VaCols != nil && stmt.IsVacuumcmd && !syntax.HasOption(stmt.Options, "analyze") {
			return nil, sqlerr.New(sqlerr.FeatureNotSupported, "ANALYZE option must be specified when a column list is provided")
		}
		object, isIndex, err := d.relationNamed(target.Relation, false)
		if err != nil {
			return nil, err
		}
		table, isTable := object.(*schema.Table)
		if !isTable || isIndex {
			continue
		}
		for _, name := range syntax.Words(target.VaCols) {
			if table.OrdinalOf(name) < 0 {
				return nil, scope.NoSuchColumn(table, name)
			}
		}
		switch {
		case table.Database != d.Database: // a system catalog
		case d.maintains(table):
			tables = append(tables, table)
		default:
			verb := map[bool]string{true: "vacuum", false: "analyze"}[stmt.IsVacuumcmd]
			skipped := sqlerr.New(sqlerr.Warning, "skipping \"%s\" --- only table or database owner can %s it", table.Name.Name, verb)
			d.Plan.Warnings = append(d.Plan.Warnings, skipped)
		}
	}
	return tables, nil
}

// maintainedTables returns the permanent tables that the role may vacuum, oldest first.
func (d *maintainer) maintainedTables() (tables []*schema.Table) {
	for _, object := range d.Catalog.PermanentObjects(d.Database) {
		table, isTable := object.(*schema.Table)
		if isTable && d.maintains(table) {
			tables = append(tables, table)
		}
	}
	slices.SortFunc(tables, func(a, b *schema.Table) int { return cmp.Compare(a.ID, b.ID) })
	return tables
}

func (d *maintainer) maintains(table *schema.Table) bool {
	return d.Rights.Owns(table) || d.Rights.Owns(d.Catalog.Object(d.Database))
}

func (d *maintainer) checkOptions(options []*pg.Node, known ...string) error {
	for _, node := range options {
		if option := node.GetDefElem(); !slices.Contains(known, option.Defname) {
			return sqlerr.New(sqlerr.SyntaxError, "unrecognized %s option \"%s\"", d.Plan.Tag, option.Defname).At(int(option.Location))
		}
	}
	return nil
}
