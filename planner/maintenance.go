package planner

import (
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/sqlerr"
)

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

func (d *definer) reindex(stmt *pg.ReindexStmt) error {
	if d.plan.Tag, d.plan.Writes = "REINDEX", false; hasOption(stmt.Params, "concurrently") {
		d.plan.Standalone = "REINDEX CONCURRENTLY"
	}
	if err := d.checkOptions(stmt.Params, "verbose", "concurrently"); err != nil {
		return err
	} else if stmt.Relation == nil {
		return d.reindexAll(stmt)
	}
	object, isIndex, err := d.ownRelation(stmt.Relation, false)
	switch _, isTable := object.(*schema.Table); {
	case err != nil:
	case stmt.Kind == pg.ReindexObjectType_REINDEX_OBJECT_INDEX && !isIndex:
		err = sqlerr.New(sqlerr.WrongObjectType, "\"%s\" is not an index", stmt.Relation.Relname)
	case stmt.Kind == pg.ReindexObjectType_REINDEX_OBJECT_TABLE && (isIndex || !isTable):
		err = sqlerr.New(sqlerr.WrongObjectType, "\"%s\" is not a table or materialized view", stmt.Relation.Relname)
	}
	return err
}

// reindexAll is REINDEX of a schema, a database or its catalogs.
func (d *definer) reindexAll(stmt *pg.ReindexStmt) error {
	d.plan.Standalone = "REINDEX " + strings.TrimPrefix(stmt.Kind.String(), "REINDEX_OBJECT_")
	if stmt.Kind == pg.ReindexObjectType_REINDEX_OBJECT_SCHEMA {
		_, err := d.ownSchema(stmt.Name)
		return err
	}
	database := d.Catalog.Object(d.Database)
	if stmt.Name != "" && stmt.Name != database.Head().Name.Name {
		return sqlerr.New(sqlerr.FeatureNotSupported, "can only reindex the currently open database")
	}
	return d.Rights.RequireOwner(database)
}
