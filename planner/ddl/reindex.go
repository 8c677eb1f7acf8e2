package ddl

import (
	"cmp"
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/planner/syntax"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/storage/lock"
)

// reindexer plans a REINDEX. A primary index holds the rows and the system's catalogs are
// computed, so neither has anything that it could be rebuilt from. Only an outdated primary index has its table rewritten.
type reindexer struct {
	*definer
	verbose, concurrently bool
	// sweeps is set if it comes to each table by itself.
	sweeps bool
}

var errConcurrentSystem = sqlerr.New(sqlerr.FeatureNotSupported, "cannot reindex system catalogs concurrently")

func (d *maintainer) reindex(stmt *pg.ReindexStmt) error {
	d.Plan.Tag = "REINDEX"
	r := &reindexer{definer: d.definer}
	for _, node := range stmt.Params {
		if err := r.setOption(node.GetDefElem()); err != nil {
			return err
		}
	}
	if stmt.Relation == nil {
		d.standalone = "REINDEX " + strings.TrimPrefix(stmt.Kind.String(), "REINDEX_OBJECT_")
	}
	if r.concurrently {
		d.standalone = "REINDEX CONCURRENTLY"
	}
	switch stmt.Kind {
	case pg.ReindexObjectType_REINDEX_OBJECT_INDEX:
		return r.index(stmt.Relation)
	case pg.ReindexObjectType_REINDEX_OBJECT_TABLE:
		return r.table(stmt.Relation)
	case pg.ReindexObjectType_REINDEX_OBJECT_SCHEMA:
		return r.schema(stmt.Name)
	}
	return r.database(stmt.Name, stmt.Kind == pg.ReindexObjectType_REINDEX_OBJECT_SYSTEM)
}

func (r *reindexer) setOption(option *pg.DefElem) (err error) {
	switch option.Defname {
	case "verbose":
		r.verbose, err = syntax.OptionBool(option)
	case "concurrently":
		r.concurrently, err = syntax.OptionBool(option)
	case "tablespace":
		err = checkTablespace(option.Arg.GetString_().GetSval())
	default:
		err = sqlerr.New(sqlerr.SyntaxError, "unrecognized REINDEX option \"%s\"", option.Defname).At(int(option.Location))
	}
	return err
}

func (r *reindexer) index(name *pg.RangeVar) error {
	object, isIndex, err := r.relationNamed(name, false)
	if err != nil {
		return err
	}
	if !isIndex {
		return sqlerr.New(sqlerr.WrongObjectType, "\"%s\" is not an index", name.Relname)
	}
	if err := r.Rights.RequireOwner(object); err != nil {
		return schema.NotOwner("index", name.Relname)
	}
	return r.rebuild(object.(*schema.Table), name.Relname)
}

func (r *reindexer) table(name *pg.RangeVar) error {
	object, isIndex, err := r.relationNamed(name, false)
	if err != nil {
		return err
	}
	table, isTable := object.(*schema.Table)
	if isIndex || !isTable {
		return sqlerr.New(sqlerr.WrongObjectType, "\"%s\" is not a table or materialized view", name.Relname)
	}
	if err := r.Rights.RequireOwner(table); err != nil {
		return err
	}
	switch {
	case len(table.Indexes) > 1 || table.Primary().Name != "":
	case r.concurrently:
		r.Notice(sqlerr.SuccessfulCompletion, "table \"%s\" has no indexes that can be reindexed concurrently", name.Relname)
	default:
		r.Notice(sqlerr.SuccessfulCompletion, "table \"%s\" has no indexes to reindex", name.Relname)
	}
	return r.rebuild(table, "")
}

func (r *reindexer) schema(name string) error {
	if schema.IsSystem(name) && r.Rights.Superuser {
		return nil
	}
	if _, err := r.schemas.ownSchema(name); err != nil {
		return err
	}
	return r.rebuildAll(func(table *schema.Table) bool { return table.Schema == name })
}

func (r *reindexer) database(name string, onlySystem bool) error {
	database := r.Catalog.Object(r.Database)
	switch {
	case onlySystem && r.concurrently:
		return errConcurrentSystem
	case name != "" && name != database.Head().Name.Name:
		return sqlerr.New(sqlerr.FeatureNotSupported, "can only reindex the currently open database")
	}
	if err := r.Rights.RequireOwner(database); err != nil || onlySystem {
		return err
	}
	return r.rebuildAll(func(table *schema.Table) bool {
		return !table.Temporary() || slices.Contains(r.SearchPath, table.Schema)
	})
}

// rebuildAll takes the tables in order of ID, so that two such statements do not deadlock.
func (r *reindexer) rebuildAll(includes func(*schema.Table) bool) error {
	r.sweeps = true
	var tables []*schema.Table
	objects := r.Catalog.PermanentObjects(r.Database)
	for _, object := range append(objects, r.Catalog.Members(r.Database, r.TemporarySchema)...) {
		if table, ok := object.(*schema.Table); ok && table.Database == r.Database && includes(table) {
			tables = append(tables, table)
		}
	}
	slices.SortFunc(tables, func(a, b *schema.Table) int { return cmp.Compare(a.ID, b.ID) })
	for _, table := range tables {
		if err := r.rebuild(table, ""); err != nil {
			return err
		}
	}
	return nil
}

// rebuild plans to build one of a table's indexes anew or, without a name, all of them.
func (r *reindexer) rebuild(table *schema.Table, name string) error {
	if table.Database == schema.Shared {
		if r.concurrently {
			return errConcurrentSystem
		}
		return nil
	}
	if err := r.rebuildPartitions(table, name); err != nil {
		return err
	}
	// Share would let two builds run at once, and each replaces the table's whole definition.
	r.Lock(table, lock.ShareRowExclusive)
	for i, index := range table.Indexes {
		if index.Name == "" || name != "" && index.Name != name {
			continue
		}
		if index.Violated {
			if err := r.edit(table).indexes.requireRepair(i); err != nil {
				return err
			}
		}
		if i > 0 {
			r.edit(table).indexes.reindex(index.Name)
		} else if index.Outdated() {
			r.Lock(table, lock.AccessExclusive)
			r.edit(table).rebuild()
		}
		if r.verbose {
			r.Notice(sqlerr.SuccessfulCompletion, "index \"%s\" was reindexed", index.Name)
		}
	}
	return nil
}

// rebuildPartitions is rebuild for the partitions of a table that the statement names.
func (r *reindexer) rebuildPartitions(table *schema.Table, name string) error {
	if !table.IsPartitioned() || r.sweeps {
		return nil
	}
	for _, partition := range r.Catalog.Children(table.ID) {
		attached := ""
		if name != "" {
			position := partition.AttachedTo(table.Indexes[table.IndexNamed(name)].OID())
			if position < 0 {
				continue
			}
			attached = partition.Indexes[position].Name
		}
		if err := r.rebuild(partition, attached); err != nil {
			return err
		}
	}
	return nil
}

func (t *indexEdit) requireRepair(position int) (err error) {
	if t.Repair == nil {
		t.Repair = &plan.Repair{}
		t.Repair.Rules, err = t.Stored.BindRules(t.Old)
	}
	t.Repair.Indexes = append(t.Repair.Indexes, position)
	return err
}

// reindex builds a secondary index anew, as it was declared.
func (t *indexEdit) reindex(name string) {
	position := t.New.IndexNamed(name)
	index := &t.New.Indexes[position]
	*index = index.Repaired()
	index.Rebuild()
	if index.DeferrablePrimary && !index.Deferrable { // it can hold the rows again
		index.DeferrablePrimary = false
		*t.New.Primary() = *index
		t.New.Indexes = slices.Delete(t.New.Indexes, position, position+1)
		t.rebuild()
		t.Lock(t.Old, lock.AccessExclusive)
	}
}
