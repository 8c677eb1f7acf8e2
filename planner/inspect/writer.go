package inspect

import (
	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/eddydb/eddy/planner/bind"
	"github.com/eddydb/eddy/planner/bind/build"
	"github.com/eddydb/eddy/planner/bind/lookup"
	"github.com/eddydb/eddy/planner/bind/scope"
	"github.com/eddydb/eddy/planner/deparse"
	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/sql/functions"
	"github.com/eddydb/eddy/sql/parser"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/types"
)

// Writer writes out stored definitions as PostgreSQL does, for a session to read.
type Writer struct {
	Context *functions.Context
	Pretty  bool
}

// notingBinder returns a binder for stored text, outside any statement.
func notingBinder(ctx *functions.Context) *bind.Binder {
	env := ctx.Env
	b := bind.New(build.Request{
		Statement:  &parser.Statement{},
		Catalog:    ctx.Catalog,
		Database:   ctx.Database,
		SearchPath: ctx.SearchPath,
		Env:        &env,
	})
	b.Notes.Start()
	return b
}

func (w Writer) writer(b *bind.Binder) *deparse.Writer {
	return &deparse.Writer{Facts: b.Notes.Finish(), Context: w.Context, Pretty: w.Pretty}
}

// Default writes the default or the generation expression of a column of a relation or a domain.
func (w Writer) Default(holder schema.Object, column *schema.Column) (string, error) {
	if column.Generated != nil {
		text, _, err := w.overRow(holder.(*schema.Table), column.Generated, typeOfColumn(column))
		return text, err
	}
	if column.Default == "" {
		return "", nil
	}
	node, err := parser.ParseExpression(column.Default)
	if err != nil {
		return "", err
	}
	b := notingBinder(w.Context)
	bindDefault := func() (*plan.Expr, error) {
		b.SeeOnly(column.DefaultUses)
		return b.Exprs.Bind(&scope.Scope{Clause: scope.DefaultClause}, node)
	}
	if _, err := lookup.WithinStoredText(b.Names, bindDefault); err != nil {
		return "", err
	}
	return w.writer(b).Expression(node, typeOfColumn(column))
}

func typeOfColumn(column *schema.Column) deparse.Type {
	return deparse.Type{Type: column.Type.Type, Modifier: column.Modifier}
}

// ParameterDefault writes the default of a routine's parameter.
func (w Writer) ParameterDefault(p schema.Parameter) (string, error) {
	text, _, err := w.overRow(&schema.Table{}, p.Default, deparse.Type{Type: p.Type.Type, Modifier: types.NoModifier})
	return text, err
}

// Condition writes a check or an index's predicate. A table without an ID is a domain's Row.
func (w Writer) Condition(table *schema.Table, stored *schema.Expression) (string, error) {
	text, _, err := w.overRow(table, stored, deparse.Type{Type: types.Bool, Modifier: types.NoModifier})
	return text, err
}

// Expression writes an index's expression.
func (w Writer) Expression(table *schema.Table, stored *schema.Expression) (string, error) {
	text, _, err := w.overRow(table, stored, deparse.Type{})
	return text, err
}

// IndexKey is Expression with the brackets that CREATE INDEX needs.
func (w Writer) IndexKey(table *schema.Table, stored *schema.Expression) (string, error) {
	text, node, err := w.overRow(table, stored, deparse.Type{})
	isNullIf := node.GetAExpr().GetKind() == pg.A_Expr_Kind_AEXPR_NULLIF
	if node.GetFuncCall() != nil || node.GetCoalesceExpr() != nil || node.GetMinMaxExpr() != nil || isNullIf {
		return text, err
	}
	return "(" + text + ")", err
}

func (w Writer) overRow(table *schema.Table, stored *schema.Expression, t deparse.Type) (string, *pg.Node, error) {
	node, err := parser.ParseExpression(stored.Text)
	if err != nil {
		return "", nil, err
	}
	b := notingBinder(w.Context)
	row := b.NewRow(table)
	for i, column := range table.Columns {
		row[i].Domain = column.Domain
	}
	if _, err := b.Stored.BindParsed(stored, node, table, row); err != nil {
		return "", nil, err
	}
	for _, columns := range b.Notes.Columns {
		name := "VALUE"
		c := columns[0]
		if c.Name == "tableoid" {
			columns[0].Source = nil
		}
		if c.Source == nil || c.Ordinal < 0 {
			continue
		}
		if table.ID != 0 {
			name = parser.QuoteIdentifier(table.Columns[table.Ordinal(stored.Columns[c.Ordinal].ID)].Name)
		}
		columns[0] = deparse.Column{Name: name}
	}
	text, err := w.writer(b).Expression(node, t)
	return text, node, err
}

// When writes a trigger's condition.
func (w Writer) When(relation schema.Object, stored *schema.Expression) (string, error) {
	b := notingBinder(w.Context)
	node, _, err := b.Stored.BindWhenAlone(relation, stored)
	if err != nil {
		return "", err
	}
	table := schema.Table{Columns: schema.ColumnsOf(relation)}
	for _, columns := range b.Notes.Columns {
		if c := columns[0]; c.Source != nil && c.Ordinal >= 0 {
			name := table.Columns[table.Ordinal(stored.Columns[c.Ordinal].ID)].Name
			columns[0] = deparse.Column{Name: c.Source.Name + "." + parser.QuoteIdentifier(name)}
		}
	}
	return w.writer(b).Expression(node, deparse.Type{Type: types.Bool, Modifier: types.NoModifier})
}

// View writes the query of a user's view.
func (w Writer) View(view *schema.View) (string, error) {
	b := notingBinder(w.Context)
	statements, err := b.StoredText(view)
	if err != nil {
		return "", err
	}
	names := make([]string, len(view.Columns))
	for i, column := range view.Columns {
		names[i] = column.Name
	}
	return w.writer(b).Query(statements[0].GetSelectStmt(), names)
}

// Body writes a routine's RETURN or BEGIN ATOMIC.
func (w Writer) Body(routine *schema.Routine) (string, error) {
	b := notingBinder(w.Context)
	statements, err := b.StoredText(routine)
	if err != nil {
		return "", err
	}
	return w.writer(b).Body(routine, statements)
}
