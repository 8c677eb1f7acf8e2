package planner

import (
	"cmp"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
	"github.com/eddydb/eddy/storage/lock"
)

// Pebble compacts by itself and the planner keeps no statistics, so VACUUM and ANALYZE
// only check their arguments and take their locks.

var (
	analyzeOptions = []string{"verbose", "skip_locked", "buffer_usage_limit"}
	vacuumOptions  = append([]string{
		"analyze", "freeze", "full", "disable_page_skipping", "index_cleanup", "process_main", "process_toast",
		"truncate", "parallel", "skip_database_stats", "only_database_stats",
	}, analyzeOptions...)
)

func (d *definer) vacuum(stmt *pg.VacuumStmt) (plan.Statement, error) {
	d.plan.Tag = "ANALYZE"
	d.plan.Writes = false
	known := analyzeOptions
	if stmt.IsVacuumcmd {
		d.plan.Tag = "VACUUM"
		d.plan.Standalone = "VACUUM"
		known = vacuumOptions
	}
	if err := d.checkOptions(stmt.Options, known...); err != nil {
		return nil, err
	}
	full, err := switchedOn(stmt.Options, "full")
	if err != nil {
		return nil, err
	}
	vacuum := &plan.Vacuum{Mode: lock.ShareUpdateExclusive}
	if full {
		vacuum.Mode = lock.AccessExclusive
	}
	vacuum.SkipLocked, err = switchedOn(stmt.Options, "skip_locked")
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

// switchedOn returns the value of a Boolean option, which is false if it is left out.
func switchedOn(options []*pg.Node, name string) (bool, error) {
	for _, node := range slices.Backward(options) {
		if option := node.GetDefElem(); option.Defname == name {
			on, err := types.Bool.Parse(nil, parameterText(option))
			if err != nil {
				return false, sqlerr.New(sqlerr.SyntaxError, "%s requires a Boolean value", name)
			}
			return on.Bool(), nil
		}
	}
	return false, nil
}

// tablesToVacuum returns the tables that a statement names, less those that are not the role's to lock.
func (d *definer) tablesToVacuum(stmt *pg.VacuumStmt) (tables []*schema.Table, err error) {
	for _, node := range stmt.Rels {
		target := node.GetVacuumRelation()
		if target.VaCols != nil && stmt.IsVacuumcmd && !hasOption(stmt.Options, "analyze") {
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
		for _, name := range words(target.VaCols) {
			if table.OrdinalOf(name) < 0 {
				return nil, noSuchColumn(table, name)
			}
		}
		switch {
		case table.Database != d.Database: // a system catalog
		case d.maintains(table):
			tables = append(tables, table)
		default:
			verb := map[bool]string{true: "vacuum", false: "analyze"}[stmt.IsVacuumcmd]
			skipped := sqlerr.New(sqlerr.Warning, "skipping \"%s\" --- only table or database owner can %s it", table.Name.Name, verb)
			d.plan.Warnings = append(d.plan.Warnings, skipped)
		}
	}
	return tables, nil
}

// maintainedTables returns the permanent tables that the role may vacuum, oldest first.
func (d *definer) maintainedTables() (tables []*schema.Table) {
	for _, object := range d.Catalog.PermanentObjects(d.Database) {
		table, isTable := object.(*schema.Table)
		if isTable && d.maintains(table) {
			tables = append(tables, table)
		}
	}
	slices.SortFunc(tables, func(a, b *schema.Table) int { return cmp.Compare(a.ID, b.ID) })
	return tables
}

func (d *definer) maintains(table *schema.Table) bool {
	return d.Rights.Owns(table) || d.Rights.Owns(d.Catalog.Object(d.Database))
}

func (d *definer) checkOptions(options []*pg.Node, known ...string) error {
	for _, node := range options {
		if option := node.GetDefElem(); !slices.Contains(known, option.Defname) {
			return sqlerr.New(sqlerr.SyntaxError, "unrecognized %s option \"%s\"", d.plan.Tag, option.Defname).At(int(option.Location))
		}
	}
	return nil
}

func hasOption(options []*pg.Node, name string) bool {
	return slices.ContainsFunc(options, func(node *pg.Node) bool { return node.GetDefElem().Defname == name })
}
