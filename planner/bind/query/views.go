package query

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/eddydb/eddy/planner/bind/collate"
	"github.com/eddydb/eddy/planner/bind/lookup"
	"github.com/eddydb/eddy/planner/bind/scope"
	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/planner/syntax"
	"github.com/eddydb/eddy/sql/functions"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
)

// View returns a node that yields a view's rows, and the view's columns.
func (b *FromBinder) View(view *schema.View) (plan.Node, *scope.Relation, error) {
	r := &scope.Relation{Name: view.Name.Name, Schema: view.Schema}
	if view.Columns != nil {
		r.RowTypeOwner = view
	}
	if view.Query == "" {
		r.Obstacle = "a system view"
		b.Unrepeatable = view.Schema + "." + view.Name.Name
		node := &plan.ServerView{View: view}
		for i, column := range view.Columns {
			ref := b.NewColumn(column.Type.Type, column.Modifier)
			ref.Described = viewColumn(view, i)
			node.Columns = append(node.Columns, ref.Column)
			r.Columns = append(r.Columns, scope.Output{Name: column.Name, Expr: ref})
		}
		return node, r, nil
	}
	bindQuery := func(stmt *pg.SelectStmt) (scope.Selection, error) { return b.TypedSelect(nil, stmt) }
	selected, err := lookup.WithinView(b.names, view, bindQuery)
	if err == nil && view.Database == schema.Shared && view.Columns != nil {
		selected.Outputs, err = b.conformToView(selected.Outputs, view)
	}
	if err != nil {
		return nil, nil, err
	}
	for i, column := range view.Columns {
		selected.Outputs[i].Name = column.Name
	}
	r.LockReach = selected.Reach
	p := b.NewProjection(selected.Node)
	for i, o := range selected.Outputs {
		ref := *p.Column(o.Expr)
		ref.Described = viewColumn(view, i)
		ref.Collation = collate.OfColumn(o.Expr)
		r.Columns = append(r.Columns, scope.Output{Name: o.Name, Expr: &ref})
	}
	if view.Barrier { // no condition moves below a limit
		unbounded := plan.NewConst(types.Int8, types.Null)
		return &plan.Limit{Input: p.Finish(), Count: unbounded, Offset: unbounded}, r, nil
	}
	return p.Finish(), r, nil
}

func viewColumn(view *schema.View, ordinal int) schema.ColumnRef {
	return schema.ColumnRef{Table: view.ID, Column: schema.ColumnID(ordinal + 1)}
}

// conformToView returns a built-in view's columns from the outputs of their names, and NULL for the rest.
func (b *FromBinder) conformToView(outputs []scope.Output, view *schema.View) ([]scope.Output, error) {
	columns := schema.Table{Columns: view.Columns}
	if i := slices.IndexFunc(outputs, func(o scope.Output) bool { return columns.OrdinalOf(o.Name) < 0 }); i >= 0 {
		return nil, sqlerr.New(sqlerr.InternalError, "view %s has no column %s", view.Name.Name, outputs[i].Name)
	}
	return syntax.Each(view.Columns, func(column schema.Column) (scope.Output, error) {
		e := plan.NewConst(column.Type.Type, types.Null)
		if i := slices.IndexFunc(outputs, func(o scope.Output) bool { return o.Name == column.Name }); i >= 0 {
			e = outputs[i].Expr
		}
		e, err := b.coerce.Cast(e, column.Type.Type, column.Modifier, functions.Explicit)
		if err == nil && column.Domain != 0 {
			e = plan.NewExpr(plan.Relabel, e.Type, e)
			e.Modifier = column.Modifier
			e.Domain = column.Domain
		}
		return scope.Output{Name: column.Name, Expr: e}, err
	})
}
