package planner

import (
	"cmp"
	"slices"
	"time"

	pg "github.com/pganalyze/pg_query_go/v5"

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
func notingBinder(ctx *functions.Context) *binder {
	env := ctx.Env
	b := newBinder(Request{Statement: &parser.Statement{}, Catalog: ctx.Catalog, Database: ctx.Database, SearchPath: ctx.SearchPath, Env: &env})
	b.notes = &notes{Facts: deparse.NewFacts(), sources: map[*relation]*deparse.Source{}, outputs: map[*pg.SelectStmt][]output{}}
	return b
}

func (w Writer) writer(b *binder) *deparse.Writer {
	return &deparse.Writer{Facts: b.notes.facts(), Context: w.Context, Pretty: w.Pretty}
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
	if _, err := whileStored(b, func() (*plan.Expr, error) { return b.expr(&scope{clause: defaultClause}, node) }); err != nil {
		return "", err
	}
	return w.writer(b).Expression(node, typeOfColumn(column))
}

func typeOfColumn(column *schema.Column) deparse.Type {
	return deparse.Type{Type: column.Type.Type, Modifier: column.Modifier}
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
	if node.GetFuncCall() != nil || node.GetCoalesceExpr() != nil || node.GetMinMaxExpr() != nil || node.GetAExpr().GetKind() == pg.A_Expr_Kind_AEXPR_NULLIF {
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
	row := b.rowOf(table)
	for i, column := range table.Columns {
		row[i].Domain = column.Domain
	}
	if _, err := b.recallTree(stored, node, table, row); err != nil {
		return "", nil, err
	}
	for _, columns := range b.notes.Columns {
		name := "VALUE"
		if c := columns[0]; c.Source == nil || c.Ordinal < 0 {
			continue
		} else if table.ID != 0 {
			name = parser.QuoteIdentifier(table.Columns[table.Ordinal(stored.Columns[c.Ordinal].ID)].Name)
		}
		columns[0] = deparse.Column{Name: name}
	}
	text, err := w.writer(b).Expression(node, t)
	return text, node, err
}

// View writes the query of a user's view.
func (w Writer) View(view *schema.View) (string, error) {
	b := notingBinder(w.Context)
	stmt, err := b.noteView(view)
	if err != nil {
		return "", err
	}
	names := make([]string, len(view.Columns))
	for i, column := range view.Columns {
		names[i] = column.Name
	}
	return w.writer(b).Query(stmt, names)
}

func (b *binder) noteView(view *schema.View) (*pg.SelectStmt, error) {
	return withinView(b, view, func(stmt *pg.SelectStmt) (*pg.SelectStmt, error) {
		_, err := b.typedSelect(nil, stmt)
		return stmt, err
	})
}

func binderOutsideSessions(catalog *schema.Catalog, database schema.ID) *binder {
	return notingBinder(&functions.Context{Env: types.NewEnv(time.UTC), Catalog: catalog, Database: database})
}

// ViewReads returns the relations that a user's view names, each with the columns that it
// mentions, and the primary keys on which its grouping rests.
func ViewReads(catalog *schema.Catalog, view *schema.View) (reads map[schema.ID][]schema.ColumnID, keys []schema.ID, _ error) {
	b := binderOutsideSessions(catalog, view.Database)
	if _, err := b.noteView(view); err != nil {
		return nil, nil, err
	}
	reads = map[schema.ID][]schema.ColumnID{}
	for _, source := range b.notes.Sources {
		if source.Object != nil {
			reads[source.Object.Head().ID] = nil
		}
	}
	for _, columns := range b.notes.Columns {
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
	return reads, slices.Compact(slices.Sorted(slices.Values(b.notes.keys))), nil
}

// ViewColumns returns the columns of a built-in view that has only a query.
func ViewColumns(catalog *schema.Catalog, database schema.ID, view *schema.View) ([]schema.Column, error) {
	b := binderOutsideSessions(catalog, database)
	_, r, err := b.view(view)
	if err != nil {
		return nil, err
	}
	return b.resultColumns(r.columns, nil)
}

// WritableColumns reports whether rows can be deleted through a view, and returns the columns that can be assigned.
func WritableColumns(catalog *schema.Catalog, view *schema.View) (columns []schema.ColumnID, deletable bool) {
	if view.Database == schema.Shared {
		return nil, false
	}
	p, err := binderOutsideSessions(catalog, view.Database).passThrough(view, updating)
	if err != nil {
		return nil, false
	}
	for i, column := range p.columns {
		if column.expr.Op == plan.ColumnRef && slices.Contains(p.scan.Columns, column.expr.Column) {
			columns = append(columns, schema.ColumnID(i+1))
		}
	}
	return columns, true
}

// IndexColumnName returns the name of an index's column that is an expression.
func IndexColumnName(stored *schema.Expression) string {
	node, _ := parser.ParseExpression(stored.Text) // without it, the name is the last
	name, fallback := new(binder).impliedName(node)
	return cmp.Or(name, fallback, "expr")
}
