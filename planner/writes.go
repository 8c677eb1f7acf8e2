package planner

import (
	"cmp"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/sql/functions"
	"github.com/eddydb/eddy/sql/parser"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
	"github.com/eddydb/eddy/storage/lock"
)

// Clauses whose expressions may not hold a subquery.
const (
	defaultClause   = "DEFAULT expressions"
	transformClause = "transform expressions"
)

// writeVerb is a kind of write, as messages put it.
type writeVerb string

const (
	inserting writeVerb = "insert into"
	updating  writeVerb = "update"
	deleting  writeVerb = "delete from"
	merging   writeVerb = "merge into"
	copying   writeVerb = "copy to"
)

// writeTarget binds the table or view that a statement writes.
func (b *binder) writeTarget(node *pg.RangeVar, verb writeVerb) (*plan.Scan, *scope, error) {
	ref, err := b.reference(node)
	if err != nil {
		return nil, nil, err
	}
	existingRows := verb != inserting && verb != copying
	if object, _ := b.find(ref); object != nil && object.Head().Database != schema.Shared {
		if view, ok := object.(*schema.View); ok {
			return b.viewTarget(view, node.Alias, verb, existingRows)
		}
	}
	table, err := b.userTable(ref, lock.RowExclusive)
	if err == nil {
		_, err = b.writes(table, existingRows)
	}
	if err != nil {
		return nil, nil, err
	}
	scan, r := b.scan(table)
	b.guardTarget(r, b.routeTo(table), verb)
	from, err := b.aliased(scan, r, node.Alias)
	return scan, &scope{namespace: from.namespace}, err
}

// rowsToChange binds the FROM or USING and the WHERE of an UPDATE or DELETE. It adds
// the names of the former to s.
func (b *binder) rowsToChange(scan *plan.Scan, s *scope, from []*pg.Node, where *pg.Node) (*plan.Lock, error) {
	b.exposeKeys(scan)
	if s.through == nil {
		b.offerSystemColumns(s.relations[0])
	}
	var input plan.Node = scan
	if from != nil {
		others, names, err := b.fromClause(nil, from)
		if err == nil {
			s.namespace, err = s.join(names)
		}
		if err != nil {
			return nil, err
		}
		input = newJoin(plan.InnerJoin, scan, others)
	}
	if current := where.GetCurrentOfExpr(); current != nil {
		key, err := b.currentRow(scan, s, current)
		rows := b.optimizeRows(&plan.Lock{Input: input, Target: scan, Mode: lock.ForNoKeyUpdate})
		scan.Access = plan.Access{Index: scan.Table.Primary(), Row: key}
		return rows, err
	}
	condition, err := b.condition(s.in("WHERE"), where, "WHERE")
	if err != nil {
		return nil, err
	}
	for _, check := range s.through.checks() {
		b.optimizer.Keep(check.Conditions)
	}
	conditions := append(s.through.conditions(), s.through.behindBarrier(condition).Conjuncts()...)
	if conditions != nil {
		input = &plan.Filter{Input: input, Conditions: slices.Clone(conditions)}
	}
	return b.optimizeRows(&plan.Lock{Input: input, Target: scan, Mode: lock.ForNoKeyUpdate, Recheck: conditions}), nil
}

func (b *binder) exposeKeys(scan *plan.Scan) {
	if scan.Key != 0 {
		return
	}
	scan.Key = b.newColumn(types.Text, types.NoModifier, origin{}).Column
	scan.Stored = b.newColumn(types.Text, types.NoModifier, origin{}).Column
}

func (b *binder) returning(scan *plan.Scan, s *scope, list []*pg.Node) (plan.Returning, error) {
	if list == nil {
		return plan.Returning{Columns: scan.Columns, Checks: s.through.checks()}, nil
	}
	outputs, err := b.targets(s.in("RETURNING"), list)
	if err == nil {
		err = b.typeOutputs(outputs)
	}
	if err != nil {
		return plan.Returning{}, err
	}
	b.plan.Result = b.describe(outputs)
	return plan.Returning{Columns: scan.Columns, Output: exprsOf(outputs), Checks: s.through.checks()}, nil
}

// targetColumn returns the ordinal of a column that is assigned to.
func targetColumn(table *schema.Table, target *pg.ResTarget) (int, error) {
	ordinal := table.OrdinalOf(target.Name)
	if ordinal < 0 {
		return 0, noSuchColumn(table, target.Name).At(int(target.Location))
	}
	return ordinal, handles(target, "name", "val", "indirection")
}

func noSuchColumn(table *schema.Table, name string) *sqlerr.Error {
	return sqlerr.New(sqlerr.UndefinedColumn, "column \"%s\" of relation \"%s\" does not exist", name, table.Name.Name)
}

// value binds an expression, or DEFAULT, for storing in a column.
func (b *binder) value(s *scope, node *pg.Node, column *schema.Column) (*plan.Expr, error) {
	if node.GetSetToDefault() != nil {
		return b.defaultOf(column)
	}
	e, err := b.assignedExpr(s, node, column.Type.Type)
	if err == nil {
		err = checkAssignable(column, s.clause != "UPDATE")
	}
	if err != nil {
		return nil, err
	}
	return b.assigned(e, column, "expression")
}

func (b *binder) defaultOf(column *schema.Column) (*plan.Expr, error) {
	text := column.Default
	if domain, ok := b.Catalog.Object(column.Domain).(*schema.Domain); ok && column.Generated == nil {
		text = cmp.Or(text, domain.Value.Default, "NULL")
	}
	if text == "" {
		return plan.NewConst(column.Type.Type, types.Null), nil
	}
	if column.Identity != "" {
		if own, ok := b.Catalog.Object(column.DefaultUses[0]).(*schema.Sequence); ok && own.NextValue() == text {
			return b.assigned(callOf(functions.NextIdentity, oidText(own)), column, "default expression")
		}
	}
	return whileStored(b, func() (*plan.Expr, error) {
		node, err := parser.ParseExpression(text)
		if err != nil {
			return nil, err
		}
		e, err := b.expr(&scope{clause: defaultClause}, node)
		if err != nil {
			return nil, err
		}
		return b.assigned(e, column, "default expression")
	})
}

func (b *binder) update(stmt *pg.UpdateStmt) (plan.Statement, error) {
	scan, s, err := b.writeTarget(stmt.Relation, updating)
	if err != nil {
		return nil, err
	}
	rows, err := b.rowsToChange(scan, s, stmt.FromClause, stmt.WhereClause)
	if err != nil {
		return nil, err
	}
	update := &plan.Update{Rows: rows}
	update.Set, err = b.assignments(scan, s, stmt.TargetList)
	if err != nil {
		return nil, err
	}
	b.plan.Tag = "UPDATE"
	update.Returning, err = b.returning(scan, s, stmt.ReturningList)
	return update, err
}

// assignments binds a SET list, with nil for each column that it leaves alone.
func (b *binder) assignments(scan *plan.Scan, s *scope, list []*pg.Node) ([]*plan.Expr, error) {
	list, err := s.through.baseTargets(list, updating)
	if err != nil {
		return nil, err
	}
	table, s := s.through.withDefaults(scan.Table), s.in("UPDATE")
	set, whole := make([]*plan.Expr, len(table.Columns)), make([]bool, len(table.Columns))
	for _, node := range list {
		target := node.GetResTarget()
		ordinal, err := targetColumn(table, target)
		if err != nil {
			return nil, err
		}
		if whole[ordinal] || set[ordinal] != nil && target.Indirection == nil {
			return nil, sqlerr.New(sqlerr.SyntaxError, "multiple assignments to same column \"%s\"", target.Name)
		}
		whole[ordinal] = target.Indirection == nil
		p, err := b.partOf(s, &table.Columns[ordinal], target)
		if err != nil {
			return nil, err
		}
		value, err := b.partValue(s, assignedValue(target.Val), p)
		if err != nil {
			return nil, err
		}
		set[ordinal], err = b.withPart(cmp.Or(set[ordinal], scanned(scan, ordinal)), p, value)
		if err != nil {
			return nil, err
		}
	}
	for i, value := range set {
		var err error
		if value != nil && !whole[i] { // a domain's value is checked once all its parts are in
			set[i], err = b.inDomain(value, table.Columns[i].Domain)
			if err != nil {
				return nil, err
			}
		}
	}
	return set, nil
}

// assignedExpr is expr, but also takes one column's share of SET (a, b) = (SELECT ...).
func (b *binder) assignedExpr(s *scope, node *pg.Node, t *types.Type) (*plan.Expr, error) {
	multiple := node.GetMultiAssignRef()
	if multiple == nil {
		return b.exprToward(s, node, t, functions.Assignment)
	}
	mismatch := sqlerr.New(sqlerr.SyntaxError, "number of columns does not match number of values").At(locationOf(multiple.Source))
	link := multiple.Source.GetSubLink()
	if isRow(multiple.Source) { // one that assignedValue could not take apart
		fields, err := b.fields(s, multiple.Source)
		if err != nil {
			return nil, err
		}
		if len(fields) != int(multiple.Ncolumns) {
			return nil, mismatch
		}
		return fields[multiple.Colno-1], nil
	}
	if link.GetSubLinkType() != pg.SubLinkType_EXPR_SUBLINK {
		return nil, sqlerr.New(sqlerr.FeatureNotSupported, "source for a multiple-column UPDATE item must be a sub-SELECT or ROW() expression").At(locationOf(multiple.Source))
	}
	inner, err := b.innerSelect(s, link)
	if err != nil {
		return nil, err
	}
	if len(inner.outputs) != int(multiple.Ncolumns) {
		return nil, mismatch
	}
	if plan.UsageOf(exprsOf(inner.outputs)...).Volatile() || plan.UsageOfNode(inner.node).Volatile() { // it runs for each column
		return nil, sqlerr.Unsupported("assigning a volatile subquery to a list of columns")
	}
	value := inner.outputs[multiple.Colno-1].expr
	e := plan.NewExpr(plan.Subquery, value.Type)
	b.attach(e, inner.node, value)
	return e, nil
}

// assignedValue picks a column's own value out of SET (a, b) = (x, y), unless the row has a *.
func assignedValue(node *pg.Node) *pg.Node {
	multiple := node.GetMultiAssignRef()
	if values := multiple.GetSource().GetRowExpr().GetArgs(); multiple != nil && len(values) == int(multiple.Ncolumns) && !slices.ContainsFunc(values, endsInStar) {
		return values[multiple.Colno-1]
	}
	return node
}

func (b *binder) delete(stmt *pg.DeleteStmt) (plan.Statement, error) {
	scan, s, err := b.writeTarget(stmt.Relation, deleting)
	if err != nil {
		return nil, err
	}
	rows, err := b.rowsToChange(scan, s, stmt.UsingClause, stmt.WhereClause)
	if err != nil {
		return nil, err
	}
	rows.Mode = lock.ForUpdate
	b.plan.Tag = "DELETE"
	returning, err := b.returning(scan, s, stmt.ReturningList)
	return &plan.Delete{Rows: rows, Returning: returning}, err
}
