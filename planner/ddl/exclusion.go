package ddl

import (
	"cmp"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/eddydb/eddy/planner/indexing"
	"github.com/eddydb/eddy/planner/syntax"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/sqlerr"
)

// addExclusion adds an exclusion constraint, which is an index with an operator for each key.
func (t *indexEdit) addExclusion(c *pg.Constraint) error {
	stmt := &pg.IndexStmt{
		Idxname: c.Conname, AccessMethod: cmp.Or(c.AccessMethod, indexing.BTree.Name), TableSpace: c.Indexspace, Options: c.Options,
		WhereClause: c.WhereClause,
	}
	for _, pair := range c.Exclusions {
		stmt.IndexParams = append(stmt.IndexParams, pair.GetList().Items[0])
	}
	for _, name := range syntax.Words(c.Including) {
		included := &pg.IndexElem{
			Name: name, Ordering: pg.SortByDir_SORTBY_DEFAULT, NullsOrdering: pg.SortByNulls_SORTBY_NULLS_DEFAULT,
		}
		stmt.IndexIncludingParams = append(stmt.IndexIncludingParams, &pg.Node{Node: &pg.Node_IndexElem{IndexElem: included}})
	}
	method, err := checkIndexMethod(stmt, true)
	if err != nil {
		return err
	}
	if t.New.HasConstraint(c.Conname) && t.New.IndexNamed(c.Conname) < 0 {
		return sqlerr.New(sqlerr.DuplicateObject, "constraint \"%s\" for relation \"%s\" already exists", c.Conname, t.New.Name.Name)
	}
	index, err := t.index(stmt, method, "excl")
	if err != nil {
		return err
	}
	index.Constraint = true
	index.Deferrable = c.Deferrable
	index.InitiallyDeferred = c.Initdeferred
	for i, pair := range c.Exclusions {
		key := &index.Columns[i]
		key.Excludes, err = t.exclusionOperator(pair.GetList().Items[1].GetList().Items)
		if err != nil {
			return err
		}
	}
	return t.addIndex(index, "excl")
}

// exclusionOperator returns the symbol of an operator, which must be in pg_catalog or in the schema of an extension.
func (t *indexEdit) exclusionOperator(name []*pg.Node) (string, error) {
	symbol, builtin := syntax.BuiltinName(name)
	isHome := func(e *schema.Extension) bool { return e.Schema == syntax.Words(name)[len(name)-2] }
	if !builtin && !slices.ContainsFunc(t.Catalog.Extensions(t.Database), isHome) {
		return "", sqlerr.Unsupported("a user's operator in an exclusion constraint")
	}
	return symbol, nil
}
