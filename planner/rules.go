package planner

import (
	"slices"
	"time"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/sql/parser"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
	"github.com/eddydb/eddy/storage/lock"
)

// The places in a table's definition that hold an expression over its row.
const (
	checkClause          = "check constraints"
	generationClause     = "column generation expressions"
	indexClause          = "index expressions"
	indexPredicateClause = "index predicates"
)

// rowOf gives each of a table's columns a plan column.
func (b *binder) rowOf(table *schema.Table) []*plan.Expr {
	row := make([]*plan.Expr, len(table.Columns))
	for i, column := range table.Columns {
		row[i] = b.newColumn(column.Type.Type, column.Modifier, origin{})
		row[i].Collation.Name = column.Collation
	}
	return row
}

func columnsOf(refs []*plan.Expr) []plan.Column {
	columns := make([]plan.Column, len(refs))
	for i, ref := range refs {
		columns[i] = ref.Column
	}
	return columns
}

// rowScope makes a row's columns visible as those of a relation.
func rowScope(name string, table *schema.Table, row []*plan.Expr) *scope {
	r := &relation{name: name}
	for i, column := range table.Columns {
		r.columns = append(r.columns, output{column.Name, row[i]})
	}
	return &scope{namespace: r.namespace()}
}

// store binds an expression over a table's row, and returns it in the form in which it is kept.
func (b *binder) store(table *schema.Table, node *pg.Node, clause string) (*schema.Expression, *plan.Expr, error) {
	row := b.rowOf(table)
	b.Env.ClockRead = false
	e, err := b.expr(rowScope(table.Name.Name, table, row).in(clause), node)
	if err != nil {
		return nil, nil, err
	}
	stored := &schema.Expression{Table: table.Name.Name, Zone: b.Env.Zone.String()}
	if b.Env.ClockRead {
		stored.Time = b.Env.TransactionTime.UnixMicro()
	}
	reads := plan.UsageOf(e).Free()
	for i, column := range table.Columns {
		if reads.Has(row[i].Column) {
			stored.Columns = append(stored.Columns, schema.NamedColumn{ID: column.ID, Name: column.Name})
		}
	}
	stored.Text, stored.Uses, err = b.storedText(node)
	return stored, e, err
}

// recall binds a stored expression to a row of its table. Its literals mean what they
// did when it was stored.
func (b *binder) recall(stored *schema.Expression, table *schema.Table, row []*plan.Expr) (*plan.Expr, error) {
	node, err := parser.ParseExpression(stored.Text)
	if err != nil {
		return nil, sqlerr.From(err).Unplaced()
	}
	return b.recallTree(stored, node, table, row)
}

func (b *binder) recallTree(stored *schema.Expression, node *pg.Node, table *schema.Table, row []*plan.Expr) (*plan.Expr, error) {
	r := &relation{name: stored.Table}
	for _, column := range stored.Columns {
		r.columns = append(r.columns, output{column.Name, row[table.Ordinal(column.ID)]})
	}
	return whileStored(b, func() (*plan.Expr, error) {
		zone, _, err := types.LoadZone(stored.Zone)
		if err != nil {
			return nil, err
		}
		env, session, frozen := types.NewEnv(zone), b.Env, b.frozen
		env.Relations = b.lookups(nil)
		env.TransactionTime, b.Env, b.frozen = time.UnixMicro(stored.Time), &env, true
		defer func() { b.Env, b.frozen = session, frozen }()
		return b.expr(&scope{namespace: r.namespace(), clause: checkClause}, node)
	})
}

// rewriteExpressions replaces each expression over the row of a table, which must be a Clone.
func rewriteExpressions(table *schema.Table, rewrite func(*schema.Expression) *schema.Expression) {
	replace := func(stored **schema.Expression) {
		if *stored != nil {
			*stored = rewrite(*stored)
		}
	}
	for i := range table.Columns {
		replace(&table.Columns[i].Generated)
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

func (b *binder) recallCondition(stored *schema.Expression, table *schema.Table, row []*plan.Expr, construct string) (*plan.Expr, error) {
	if stored == nil {
		return nil, nil
	}
	e, err := b.recall(stored, table, row)
	if err != nil {
		return nil, err
	}
	return b.required(e, types.Bool, construct)
}

// indexRules returns nil for a table whose indexes are all on plain columns.
func (b *binder) indexRules(table *schema.Table, row []*plan.Expr) (rules []plan.IndexRule, err error) {
	for i := range table.Indexes {
		index := &table.Indexes[i]
		if !index.Computed() {
			continue
		}
		if rules == nil {
			rules = make([]plan.IndexRule, len(table.Indexes))
		}
		where, err := b.recallCondition(index.Where, table, row, "WHERE")
		if err != nil {
			return nil, err
		}
		rules[i].Where = where.Conjuncts()
		rules[i].Keys, err = each(index.Columns, func(column schema.IndexColumn) (*plan.Expr, error) {
			if column.Expression == nil {
				return row[table.Ordinal(column.ID)], nil
			}
			e, err := b.recall(column.Expression, table, row)
			if err != nil {
				return nil, err
			}
			return b.typed(e)
		})
		if err != nil {
			return nil, err
		}
	}
	return rules, nil
}

// RulesOf returns a plan that has only a table's Rules.
func RulesOf(table *schema.Table, catalog *schema.Catalog, env *types.Env) (*plan.Plan, error) {
	b := newBinder(Request{Statement: &parser.Statement{}, Catalog: catalog, Database: table.Database, Env: env})
	rules, err := b.bindRules(table)
	b.plan.Rules, b.plan.Columns = []*plan.Rules{rules}, len(b.origins)
	return b.plan, err
}

func (b *binder) bindRules(table *schema.Table) (_ *plan.Rules, err error) {
	row := b.rowOf(table)
	r := &plan.Rules{Table: table, Row: columnsOf(row), Generated: make([]*plan.Expr, len(row))}
	for i := range table.Columns {
		if column := &table.Columns[i]; column.Generated != nil {
			r.Generated[i], err = b.recall(column.Generated, table, row)
			if err == nil {
				r.Generated[i], err = b.assigned(r.Generated[i], column, "default expression")
			}
			if err != nil {
				return nil, err
			}
		}
	}
	r.Checks, err = each(table.Checks, func(check schema.Check) (*plan.Expr, error) {
		return b.recallCondition(check.Expression, table, row, "CHECK")
	})
	if err != nil {
		return nil, err
	}
	r.Indexes, err = b.indexRules(table, row)
	return r, err
}

// writes adds to the plan the rules of a table, and takes the locks that its foreign
// keys need. If existing rows may change, so may those that refer to them.
func (b *binder) writes(table *schema.Table, existingRows bool) (*plan.Rules, error) {
	i := slices.IndexFunc(b.plan.Rules, func(r *plan.Rules) bool { return r.Table == table })
	if i < 0 {
		rules, err := b.bindRules(table)
		if err != nil {
			return nil, err
		}
		i, b.plan.Rules, b.plan.Writes = len(b.plan.Rules), append(b.plan.Rules, rules), true
		b.lock(table, lock.RowExclusive)
		for _, reference := range b.Catalog.References(table) {
			b.lock(reference.Parent, lock.AccessShare)
		}
	}
	rules := b.plan.Rules[i]
	if !existingRows || slices.Contains(b.cascading, table) {
		return rules, nil
	}
	b.cascading = append(b.cascading, table)
	for _, reference := range b.Catalog.Referrers(table.ID) {
		b.lock(reference.Child, lock.AccessShare)
		if !reference.OnDelete.Writes() && !reference.OnUpdate.Writes() {
			continue
		}
		child, err := b.writes(reference.Child, true)
		if err == nil {
			err = b.bindActions(child, reference.Columns)
		}
		if err != nil {
			return nil, err
		}
	}
	return rules, nil
}

func (b *binder) bindActions(r *plan.Rules, columns []schema.ColumnID) (err error) {
	if r.Fits == nil {
		r.Fits, r.Defaults = make([]*plan.Expr, len(r.Row)), make([]*plan.Expr, len(r.Row))
	}
	for _, id := range columns {
		i := r.Table.Ordinal(id)
		column := &r.Table.Columns[i]
		value := plan.NewExpr(plan.ColumnRef, column.Type.Type)
		value.Column = r.Row[i]
		if value.Type == types.Int2 || value.Type == types.Int4 {
			value.Type = types.Int8 // as the parent's may be wider
		}
		r.Fits[i], err = b.assigned(value, column, "expression")
		if err != nil {
			return err
		}
		r.Defaults[i], err = b.defaultOf(column)
		if err != nil {
			return err
		}
	}
	return nil
}

// checkAssignable refuses a value other than DEFAULT for a generated column.
func checkAssignable(column *schema.Column, inserting bool) error {
	if column.Generated == nil {
		return checkNotIdentity(column, inserting)
	}
	err := sqlerr.New(sqlerr.GeneratedAlways, "column \"%s\" can only be updated to DEFAULT", column.Name)
	if inserting {
		err = sqlerr.New(sqlerr.GeneratedAlways, "cannot insert a non-DEFAULT value into column \"%s\"", column.Name)
	}
	return err.WithDetail("Column \"%s\" is a generated column.", column.Name)
}

// bindIndexes lets the optimizer match a scan's conditions with its table's indexes.
func (b *binder) bindIndexes(scan *plan.Scan) (err error) {
	if !slices.ContainsFunc(scan.Table.Indexes, func(index schema.Index) bool { return index.Computed() }) {
		return nil
	}
	row := make([]*plan.Expr, len(scan.Columns))
	for i, column := range scan.Table.Columns {
		row[i] = plan.NewExpr(plan.ColumnRef, column.Type.Type)
		row[i].Column = scan.Columns[i]
		row[i].Modifier = column.Modifier
	}
	scan.Prover = b.prover()
	scan.Indexes, err = b.indexRules(scan.Table, row)
	return err
}
