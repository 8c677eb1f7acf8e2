package stored

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/eddydb/eddy/planner/bind/build"
	"github.com/eddydb/eddy/planner/bind/scope"
	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/sql/parser"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/sqlerr"
)

// whenScope makes a trigger's two rows visible, with the columns that its condition knows.
func whenScope(relation schema.Object, known []schema.NamedColumn, old, row []*plan.Expr) *scope.Scope {
	table := schema.Table{Columns: schema.ColumnsOf(relation)}
	s := &scope.Scope{Clause: scope.WhenClause}
	for i, values := range [][]*plan.Expr{old, row} {
		r := &scope.Relation{Name: [...]string{"old", "new"}[i], RowTypeOwner: relation}
		if _, isTable := relation.(*schema.Table); isTable {
			r.TableOID = oidOf(relation)
		}
		for ordinal, column := range table.Columns {
			values[ordinal].Domain = column.Domain
			r.Fields = append(r.Fields, scope.Output{Name: column.Name, Expr: values[ordinal]})
		}
		for _, column := range known {
			r.Columns = append(r.Columns, scope.Output{Name: column.Name, Expr: values[table.Ordinal(column.ID)]})
		}
		s.Relations = append(s.Relations, r)
		s.Columns = append(s.Columns, r.Columns...)
	}
	return s
}

// RowUse is what a trigger's condition reads of one of its rows.
type RowUse struct {
	// Columns has all of them if it reads the whole row.
	Columns []schema.Column
	Offset  int
}

// StoreWhen binds a trigger's condition, and returns it in the form in which it is kept.
func (b *Binder) StoreWhen(relation schema.Object, node *pg.Node) (_ *schema.Expression, old, row RowUse, err error) {
	table := &schema.Table{Columns: schema.ColumnsOf(relation)}
	oldRow, newRow := b.NewRow(table), b.NewRow(table)
	var all []schema.NamedColumn
	for _, column := range table.Columns {
		all = append(all, schema.NamedColumn{ID: column.ID, Name: column.Name})
	}
	stored, e, err := b.store(node, func() (*plan.Expr, error) {
		return b.exprs.Condition(whenScope(relation, all, oldRow, newRow), node, "WHEN")
	})
	if err != nil {
		return nil, old, row, err
	}
	named := parser.ColumnNames(node) // and not those of a whole row, which follows its table
	stored.Columns = slices.DeleteFunc(all, func(column schema.NamedColumn) bool { return !named[column.Name] })
	return stored, useOf(e, table, oldRow), useOf(e, table, newRow), nil
}

func useOf(e *plan.Expr, table *schema.Table, row []*plan.Expr) (use RowUse) {
	plan.Walk([]*plan.Expr{e}, func(e *plan.Expr) {
		i := slices.IndexFunc(row, func(ref *plan.Expr) bool { return ref.Column == e.Column })
		if e.Op != plan.ColumnRef || i < 0 {
			return
		}
		if use.Columns == nil {
			use.Offset = e.Offset
		}
		use.Columns = append(use.Columns, table.Columns[i])
	})
	return use
}

// bindWhen binds a trigger's condition to its two rows, and also returns its tree.
func (b *Binder) bindWhen(relation schema.Object, stored *schema.Expression, old, row []*plan.Expr) (*pg.Node, *plan.Expr, error) {
	node, err := parser.ParseExpression(stored.Text)
	if err != nil {
		return nil, nil, sqlerr.From(err).Unplaced()
	}
	e, err := b.within(stored, func() (*plan.Expr, error) {
		return b.exprs.Condition(whenScope(relation, stored.Columns, old, row), node, "WHEN")
	})
	return node, e, err
}

// BindWhenAlone binds a trigger's condition to rows of its own, and also returns its tree.
func (b *Binder) BindWhenAlone(relation schema.Object, stored *schema.Expression) (*pg.Node, *plan.Expr, error) {
	table := &schema.Table{Columns: schema.ColumnsOf(relation)}
	return b.bindWhen(relation, stored, b.NewRow(table), b.NewRow(table))
}

// BindTriggers binds all the triggers of a table or a view. It returns nil if there is none.
func (b *Binder) BindTriggers(relation schema.Object) (*plan.Triggers, error) {
	list := schema.TriggersOf(relation)
	if len(list) == 0 {
		return nil, nil
	}
	b.Plan.RoutineCalls++
	table := &schema.Table{Columns: schema.ColumnsOf(relation)}
	old, row := b.NewRow(table), b.NewRow(table)
	triggers := &plan.Triggers{
		Relation: relation, RowType: b.Catalog.RowType(relation), Old: build.ColumnsOf(old), New: build.ColumnsOf(row),
	}
	for i := range list {
		trigger, err := b.bindTrigger(relation, &list[i], old, row)
		if err != nil {
			return nil, err
		}
		triggers.List = append(triggers.List, trigger)
	}
	return triggers, nil
}

func (b *Binder) bindTrigger(relation schema.Object, stored *schema.Trigger, old, row []*plan.Expr) (trigger plan.Trigger, err error) {
	trigger, err = plan.NewTrigger(b.Catalog, stored)
	if err != nil || stored.When == nil {
		return trigger, err
	}
	_, trigger.Condition, err = b.bindWhen(relation, stored.When, old, row)
	return trigger, err
}
