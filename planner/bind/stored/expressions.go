package stored

import (
	"slices"
	"time"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/eddydb/eddy/planner/bind/lookup"
	"github.com/eddydb/eddy/planner/bind/scope"
	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/sql/parser"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
)

// RowScope makes a row's columns visible as those of a relation.
func RowScope(name string, table *schema.Table, row []*plan.Expr) *scope.Scope {
	r := &scope.Relation{Name: name}
	for i, column := range table.Columns {
		r.Columns = append(r.Columns, scope.Output{Name: column.Name, Expr: row[i]})
	}
	return &scope.Scope{Namespace: r.Namespace()}
}

// oidOf returns what binds tableoid in a table's own definition.
func oidOf(table schema.Object) func() *plan.Expr {
	return func() *plan.Expr { return plan.NewConst(types.OID, types.NewInt(int64(table.Head().ID))) }
}

// StoreExpression binds an expression over a table's row, and returns it in the form in which it is kept.
func (b *Binder) StoreExpression(table *schema.Table, node *pg.Node, clause string) (*schema.Expression, *plan.Expr, error) {
	row := b.NewRow(table)
	stored, e, err := b.store(node, func() (*plan.Expr, error) {
		s := RowScope(table.Name.Name, table, row)
		if table.Indexes != nil && (clause == scope.CheckClause || clause == scope.GenerationClause) {
			s.Relations[0].TableOID = oidOf(table)
		}
		return b.exprs.Bind(s.In(clause), node)
	})
	if err != nil {
		return nil, nil, err
	}
	stored.Table = table.Name.Name
	reads := plan.UsageOf(e).Free()
	for i, column := range table.Columns {
		if reads.Has(row[i].Column) {
			stored.Columns = append(stored.Columns, schema.NamedColumn{ID: column.ID, Name: column.Name})
		}
	}
	return stored, e, nil
}

// store returns an expression, without its table and its columns, that is bound by a function.
func (b *Binder) store(node *pg.Node, bind func() (*plan.Expr, error)) (*schema.Expression, *plan.Expr, error) {
	b.Env.ClockRead = false
	b.ForgetUses()
	e, err := bind()
	if err != nil {
		return nil, nil, err
	}
	stored := &schema.Expression{Zone: b.Env.Zone.String()}
	if b.Env.ClockRead {
		stored.Time = b.Env.TransactionTime.UnixMicro()
	}
	stored.Text, stored.Uses, err = b.names.Mentions.StoredText(node)
	return stored, e, err
}

// BindExpression binds a stored expression to a row of its table. Its literals mean what they
// did when it was stored.
func (b *Binder) BindExpression(stored *schema.Expression, table *schema.Table, row []*plan.Expr) (*plan.Expr, error) {
	node, err := parser.ParseExpression(stored.Text)
	if err != nil {
		return nil, sqlerr.From(err).Unplaced()
	}
	return b.BindParsed(stored, node, table, row)
}

// BindParsed is BindExpression for text that the caller has parsed.
func (b *Binder) BindParsed(stored *schema.Expression, node *pg.Node, table *schema.Table, row []*plan.Expr) (*plan.Expr, error) {
	r := &scope.Relation{Name: stored.Table}
	if table != nil {
		r.TableOID = oidOf(table)
	}
	for _, column := range stored.Columns {
		r.Columns = append(r.Columns, scope.Output{Name: column.Name, Expr: row[table.Ordinal(column.ID)]})
	}
	return b.within(stored, func() (*plan.Expr, error) {
		return b.exprs.Bind(&scope.Scope{Namespace: r.Namespace(), Clause: scope.CheckClause}, node)
	})
}

// within calls bind with the meanings that an expression had when it was stored.
func (b *Binder) within(stored *schema.Expression, bind func() (*plan.Expr, error)) (*plan.Expr, error) {
	return lookup.WithinStoredText(b.names, func() (*plan.Expr, error) {
		b.SeeOnly(stored.Uses)
		zone, _, err := types.LoadZone(stored.Zone)
		if err != nil {
			return nil, err
		}
		env := types.NewEnv(zone)
		session := b.Env
		frozen := b.names.FreezeTimes
		env.Relations = b.names.NameContext(nil)
		env.TransactionTime = time.UnixMicro(stored.Time)
		b.Env = &env
		b.names.FreezeTimes = true
		defer func() { b.Env, b.names.FreezeTimes = session, frozen }()
		return bind()
	})
}

// RewriteExpressions replaces each expression over the row of a table, which must be a Clone.
func RewriteExpressions(table *schema.Table, rewrite func(*schema.Expression) *schema.Expression) {
	replace := func(stored **schema.Expression) {
		if *stored != nil {
			*stored = rewrite(*stored)
		}
	}
	for i := range table.Columns {
		replace(&table.Columns[i].Generated)
	}
	if table.IsPartitioned() {
		table.Partitioning = &schema.Partitioning{Strategy: table.Partitioning.Strategy, Columns: slices.Clone(table.Partitioning.Columns)}
		for i := range table.Partitioning.Columns {
			replace(&table.Partitioning.Columns[i].Expression)
		}
	}
	for i := range table.Checks {
		replace(&table.Checks[i].Expression)
	}
	for i := range table.Indexes {
		index := &table.Indexes[i]
		replace(&index.Where)
		index.Columns = slices.Clone(index.Columns)
		for j := range index.Columns {
			replace(&index.Columns[j].Expression)
		}
	}
}

// BindCondition is BindExpression for a condition. It returns nil for nil.
func (b *Binder) BindCondition(stored *schema.Expression, table *schema.Table, row []*plan.Expr, construct string) (*plan.Expr, error) {
	if stored == nil {
		return nil, nil
	}
	e, err := b.BindExpression(stored, table, row)
	if err != nil {
		return nil, err
	}
	return b.coerce.Require(e, types.Bool, construct)
}
