package write

import (
	"github.com/eddydb/eddy/planner/bind/build"
	"github.com/eddydb/eddy/planner/bind/scope"
	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/sql/schema"
)

// A view with an INSTEAD OF trigger is bound as if it were a table. Its scan is never run: it only names the columns.

var verbEvents = map[writeVerb]schema.Events{
	inserting: schema.OnInsert, copying: schema.OnInsert, updating: schema.OnUpdate, deleting: schema.OnDelete,
}

// bindTriggeredView is bindUpdatableView for a view whose triggers do the writing.
func (b *Binder) bindTriggeredView(view *schema.View, verb writeVerb) (*updatableView, error) {
	table := view.AsTable()
	row := b.NewRow(table)
	p := &updatableView{
		view: view, scan: &plan.Scan{Table: table, Columns: build.ColumnsOf(row)}, defaults: map[int]string{}, triggered: view,
	}
	for i, column := range view.Columns {
		row[i].Domain = column.Domain
		p.columns = append(p.columns, scope.Output{Name: column.Name, Expr: row[i]})
	}
	if verbEvents[verb] != schema.OnInsert {
		rows, r, err := b.queries.From.View(view)
		if err != nil {
			return nil, err
		}
		p.rows = &plan.Project{Input: rows, Columns: p.scan.Columns, Exprs: scope.ExprsOf(r.Columns)}
	}
	b.Plan.Writes = true
	return p, b.addTriggers(view)
}

// isTriggered reports whether a view's triggers take the rows, in place of a table.
func (d destination) isTriggered() bool { return d.view != nil && d.view.triggered != nil }

// rows returns the node that reads the target.
func (d destination) rows() plan.Node {
	if d.isTriggered() {
		return d.view.rows
	}
	return d.scan
}

// finish returns a write as it is, or as an Instead if the destination isTriggered.
func (d destination) finish(write plan.Statement) plan.Statement {
	if !d.isTriggered() {
		return write
	}
	instead := &plan.Instead{View: d.view.triggered}
	switch w := write.(type) {
	case *plan.Insert:
		instead.Event = schema.OnInsert
		instead.Source = w.Source
		instead.Set = w.Row
		instead.Returning = w.Returning
	case *plan.Update:
		instead.Event = schema.OnUpdate
		instead.Source = w.Rows.Input
		instead.Set = w.Set
		instead.Returning = w.Returning
	case *plan.Delete:
		instead.Event = schema.OnDelete
		instead.Source = w.Rows.Input
		instead.Returning = w.Returning
	}
	return instead
}
