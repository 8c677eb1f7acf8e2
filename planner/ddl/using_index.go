package ddl

import (
	"cmp"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/eddydb/eddy/planner/syntax"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/sqlerr"
)

// adoptIndex carries out ADD CONSTRAINT ... USING INDEX.
func (t *indexEdit) adoptIndex(c *pg.Constraint) error {
	if err := syntax.RefuseOtherFields(c, "contype", "conname", "indexname", "deferrable", "initdeferred"); err != nil {
		return err
	}
	if t.New.IsPartitioned() {
		return notImplemented("ALTER TABLE / ADD CONSTRAINT USING INDEX is not supported on partitioned tables")
	}
	if err := t.checkAdoptable(c.Indexname); err != nil {
		return syntax.Placed(err, c.Location)
	}
	i := t.New.IndexNamed(c.Indexname)
	index := &t.New.Indexes[i]
	index.Name = cmp.Or(c.Conname, index.Name)
	index.Constraint = true
	if index.Name != c.Indexname {
		const message = "ALTER TABLE / ADD CONSTRAINT USING INDEX will rename index \"%s\" to \"%s\""
		t.Notice(sqlerr.SuccessfulCompletion, message, c.Indexname, index.Name)
	}
	primary := c.Contype == pg.ConstrType_CONSTR_PRIMARY
	if primary && t.New.PrimaryKey().Name != "" {
		return sqlerr.New(sqlerr.InvalidTableDefinition, "multiple primary keys for table \"%s\" are not allowed", t.New.Name.Name)
	}
	for i := 0; primary && i < len(index.Columns); i++ {
		t.New.Columns[t.New.Ordinal(index.Columns[i].ID)].NotNull = true
	}
	if c.Deferrable { // its entries have another form
		index.Rebuild()
		index.Unique = false
		index.Deferrable = true
		index.InitiallyDeferred = c.Initdeferred
		index.DeferrablePrimary = primary
	}
	if !primary || c.Deferrable {
		return nil
	}
	*t.New.Primary() = *index
	t.New.Indexes = slices.Delete(t.New.Indexes, i, i+1)
	t.rebuild()
	return nil
}

func (t *indexEdit) checkAdoptable(name string) error {
	i := t.New.IndexNamed(name)
	if holder := t.Catalog.Lookup(t.New.Sibling(name)); i < 0 && (holder == nil || holder == t.Old) {
		return sqlerr.New(sqlerr.UndefinedObject, "index \"%s\" does not exist", name)
	}
	if i < 0 {
		return sqlerr.New(sqlerr.ObjectNotInPrerequisiteState, "index \"%s\" does not belong to table \"%s\"", name, t.New.Name.Name)
	}
	index := &t.New.Indexes[i]
	var err *sqlerr.Error
	isUnusual := func(c schema.IndexColumn) bool {
		return c.Descending || c.NullsLow || c.HasPatternClass() || t.New.OverridesCollation(c)
	}
	switch unusual := slices.IndexFunc(index.Columns, isUnusual); {
	case index.Constraint:
		return sqlerr.New(sqlerr.ObjectNotInPrerequisiteState, "index \"%s\" is already associated with a constraint", name)
	case !index.Unique:
		err = sqlerr.New(sqlerr.WrongObjectType, "\"%s\" is not a unique index", name)
	case index.Covers(0):
		err = sqlerr.New(sqlerr.WrongObjectType, "index \"%s\" contains expressions", name)
	case index.Where != nil:
		err = sqlerr.New(sqlerr.WrongObjectType, "\"%s\" is a partial index", name)
	case unusual >= 0:
		err = sqlerr.New(sqlerr.WrongObjectType, "index \"%s\" column number %d does not have default sorting behavior", name, unusual+1)
	default:
		return nil
	}
	return err.WithDetail("Cannot create a primary key or unique constraint using such an index.")
}
