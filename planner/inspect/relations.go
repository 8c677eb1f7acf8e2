package inspect

import (
	"maps"
	"slices"
	"time"

	"github.com/eddydb/eddy/planner/bind"
	"github.com/eddydb/eddy/planner/bind/build"
	"github.com/eddydb/eddy/planner/bind/expr"
	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/sql/functions"
	"github.com/eddydb/eddy/sql/parser"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/types"
)

func binderOutsideSessions(catalog *schema.Catalog, database schema.ID) *bind.Binder {
	return notingBinder(&functions.Context{Env: types.NewEnv(time.UTC), Catalog: catalog, Database: database})
}

// TextReads returns the relations that an object's text names, each with the columns that it
// mentions, and the primary keys on which its grouping rests.
func TextReads(catalog *schema.Catalog, object schema.Object) (reads map[schema.ID][]schema.ColumnID, keys []schema.ID, _ error) {
	b := binderOutsideSessions(catalog, object.Head().Database)
	statements, err := b.StoredText(object)
	if err != nil {
		return nil, nil, err
	}
	mentioned := slices.Collect(maps.Values(b.Notes.Columns))
	if routine, ok := object.(*schema.Routine); ok {
		w := Writer{Context: b.Names.NameContext(nil)}.writer(b)
		w.Context.Env = *b.Env
		if _, err := w.Body(routine, statements); err != nil {
			return nil, nil, err
		}
		mentioned = append(mentioned, w.Assigned)
	}
	reads = map[schema.ID][]schema.ColumnID{}
	for _, source := range b.Notes.Sources {
		if source.Object != nil {
			reads[source.Object.Head().ID] = nil
		}
	}
	for _, columns := range mentioned {
		for _, c := range columns {
			if c.Source != nil && c.Ordinal >= 0 && schema.ColumnsOf(c.Source.Object) != nil {
				id := c.Source.Object.Head().ID
				reads[id] = append(reads[id], schema.ColumnsOf(c.Source.Object)[c.Ordinal].ID)
			}
		}
	}
	for id, columns := range reads {
		reads[id] = slices.Compact(slices.Sorted(slices.Values(columns)))
	}
	return reads, slices.Compact(slices.Sorted(slices.Values(b.Notes.Keys))), nil
}

// ViewColumns returns the columns of a built-in view that has only a query.
func ViewColumns(catalog *schema.Catalog, database schema.ID, view *schema.View) ([]schema.Column, error) {
	b := binderOutsideSessions(catalog, database)
	_, r, err := b.Queries.From.View(view)
	if err != nil {
		return nil, err
	}
	return b.ResultColumns(r.Columns, nil)
}

// WritableColumns reports whether rows can be deleted through a view, and returns the columns that can be assigned.
func WritableColumns(catalog *schema.Catalog, view *schema.View) (columns []schema.ColumnID, deletable bool) {
	if view.Database == schema.Shared {
		return nil, false
	}
	return binderOutsideSessions(catalog, view.Database).Writes.WritableColumns(view)
}

// IndexColumnName returns the name of an index's column that is an expression.
func IndexColumnName(stored *schema.Expression) string {
	node, _ := parser.ParseExpression(stored.Text) // without it, the name is the last
	return expr.IndexKeyName(node)
}

// RulesOf returns a plan whose statement is a plan.TableRules.
func RulesOf(table *schema.Table, catalog *schema.Catalog, env *types.Env) (*plan.Plan, error) {
	b := bind.New(build.Request{Statement: &parser.Statement{}, Catalog: catalog, Database: table.Database, Env: env})
	rules, err := b.Stored.BindRules(table)
	if err != nil {
		return nil, err
	}
	b.Plan.Statement = &plan.TableRules{Rules: rules}
	return b.FinishPlan(), nil
}
