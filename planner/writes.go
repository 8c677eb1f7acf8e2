package planner

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/eddydb/eddy/planner/plan"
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

// writeTarget binds the table of an INSERT, UPDATE or DELETE.
func (b *binder) writeTarget(node *pg.RangeVar) (*plan.Scan, *scope, error) {
	ref, err := b.reference(node)
	if err != nil {
		return nil, nil, err
	}
	table, err := b.userTable(ref, lock.RowExclusive)
	if err != nil {
		return nil, nil, err
	}
	scan, r := b.scan(table)
	from, err := b.aliased(scan, r, node.Alias)
	return scan, &scope{namespace: from.namespace}, err
}

// rowsToChange binds the FROM or USING and the WHERE of an UPDATE or DELETE. It adds
// the names of the former to s.
func (b *binder) rowsToChange(scan *plan.Scan, s *scope, from []*pg.Node, where *pg.Node) (*plan.Lock, error) {
	b.exposeKeys(scan)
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
	condition, err := b.condition(s.in("WHERE"), where, "WHERE")
	if err != nil {
		return nil, err
	}
	return &plan.Lock{Input: b.optimize(filtered(input, condition)), Target: scan, Recheck: condition.Conjuncts()}, nil
}

func (b *binder) exposeKeys(scan *plan.Scan) {
	scan.Key = b.newColumn(types.Text, types.NoModifier, origin{}).Column
	scan.Stored = b.newColumn(types.Text, types.NoModifier, origin{}).Column
}

func (b *binder) returning(scan *plan.Scan, s *scope, list []*pg.Node) (plan.Returning, error) {
	if list == nil {
		return plan.Returning{}, nil
	}
	outputs, err := b.targets(s.in("RETURNING"), list)
	if err == nil {
		err = b.typeOutputs(outputs)
	}
	if err != nil {
		return plan.Returning{}, err
	}
	b.plan.Result = b.describe(outputs)
	return plan.Returning{Columns: scan.Columns, Output: exprsOf(outputs)}, nil
}

// targetColumn returns the ordinal of a column that is assigned to.
func targetColumn(table *schema.Table, target *pg.ResTarget) (int, error) {
	ordinal := table.OrdinalOf(target.Name)
	if ordinal < 0 {
		return 0, noSuchColumn(table, target.Name).At(int(target.Location))
	}
	return ordinal, handles(target, "name", "val")
}

func noSuchColumn(table *schema.Table, name string) *sqlerr.Error {
	return sqlerr.New(sqlerr.UndefinedColumn, "column \"%s\" of relation \"%s\" does not exist", name, table.Name.Name)
}

// value binds an expression, or DEFAULT, for storing in a column.
func (b *binder) value(s *scope, node *pg.Node, column *schema.Column) (*plan.Expr, error) {
	if node.GetSetToDefault() != nil {
		return b.defaultOf(column)
	}
	e, err := b.expr(s, node)
	if err != nil {
		return nil, err
	}
	return b.assigned(e, column, "expression")
}

func (b *binder) defaultOf(column *schema.Column) (*plan.Expr, error) {
	if column.Default == "" {
		return plan.NewConst(column.Type.Type, types.Null), nil
	}
	return whileStored(b, func() (*plan.Expr, error) {
		node, err := parser.ParseExpression(column.Default)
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
	if err := handles(stmt, "relation", "target_list", "from_clause", "where_clause", "returning_list"); err != nil {
		return nil, err
	}
	scan, s, err := b.writeTarget(stmt.Relation)
	if err != nil {
		return nil, err
	}
	rows, err := b.rowsToChange(scan, s, stmt.FromClause, stmt.WhereClause)
	if err != nil {
		return nil, err
	}
	update := &plan.Update{Rows: rows, Set: make([]*plan.Expr, len(scan.Columns))}
	for _, node := range stmt.TargetList {
		target := node.GetResTarget()
		ordinal, err := targetColumn(scan.Table, target)
		if err != nil {
			return nil, err
		}
		if update.Set[ordinal] != nil {
			return nil, sqlerr.New(sqlerr.SyntaxError, "multiple assignments to same column \"%s\"", target.Name)
		}
		if update.Set[ordinal], err = b.value(s.in("UPDATE"), assignedValue(target.Val), &scan.Table.Columns[ordinal]); err != nil {
			return nil, err
		}
	}
	b.plan.Tag = "UPDATE"
	update.Returning, err = b.returning(scan, s, stmt.ReturningList)
	return update, err
}

// assignedValue picks a column's own value out of SET (a, b) = (x, y).
func assignedValue(node *pg.Node) *pg.Node {
	multiple := node.GetMultiAssignRef()
	if values := multiple.GetSource().GetRowExpr().GetArgs(); multiple != nil && len(values) == int(multiple.Ncolumns) {
		return values[multiple.Colno-1]
	}
	return node
}

func (b *binder) delete(stmt *pg.DeleteStmt) (plan.Statement, error) {
	if err := handles(stmt, "relation", "using_clause", "where_clause", "returning_list"); err != nil {
		return nil, err
	}
	scan, s, err := b.writeTarget(stmt.Relation)
	if err != nil {
		return nil, err
	}
	rows, err := b.rowsToChange(scan, s, stmt.UsingClause, stmt.WhereClause)
	if err != nil {
		return nil, err
	}
	b.plan.Tag = "DELETE"
	returning, err := b.returning(scan, s, stmt.ReturningList)
	return &plan.Delete{Rows: rows, Returning: returning}, err
}

func (b *binder) insert(stmt *pg.InsertStmt) (plan.Statement, error) {
	// OVERRIDING concerns only identity columns, so it has no effect on other tables.
	if err := handles(stmt, "relation", "cols", "select_stmt", "returning_list", "override"); err != nil {
		return nil, err
	}
	scan, s, err := b.writeTarget(stmt.Relation)
	if err != nil {
		return nil, err
	}
	targets, err := newInsertTargets(scan.Table, stmt.Cols)
	if err != nil {
		return nil, err
	}
	insert := &plan.Insert{Table: scan.Table, Row: make([]*plan.Expr, len(scan.Columns))}
	source, values, err := b.insertSource(targets, stmt.SelectStmt.GetSelectStmt())
	if err != nil {
		return nil, err
	}
	for i, value := range values {
		insert.Row[targets.ordinals[i]] = value
	}
	for i, value := range insert.Row {
		if value == nil {
			if insert.Row[i], err = b.defaultOf(&scan.Table.Columns[i]); err != nil {
				return nil, err
			}
		}
	}
	b.plan.Tag, insert.Source = "INSERT", b.optimize(source)
	insert.Returning, err = b.returning(scan, s, stmt.ReturningList)
	return insert, err
}

// insertTargets is the columns that an INSERT may fill, in its order.
type insertTargets struct {
	table    *schema.Table
	ordinals []int
	named    []*pg.Node
}

func newInsertTargets(table *schema.Table, named []*pg.Node) (insertTargets, error) {
	t := insertTargets{table: table, named: named}
	for _, node := range named {
		target := node.GetResTarget()
		ordinal, err := targetColumn(table, target)
		if err != nil {
			return t, err
		}
		if slices.Contains(t.ordinals, ordinal) {
			return t, duplicateColumn(target.Name).At(int(target.Location))
		}
		t.ordinals = append(t.ordinals, ordinal)
	}
	if named == nil {
		for i := range table.Columns {
			t.ordinals = append(t.ordinals, i)
		}
	}
	return t, nil
}

func duplicateColumn(name string) *sqlerr.Error {
	return sqlerr.New(sqlerr.DuplicateColumn, "column \"%s\" specified more than once", name)
}

func (t insertTargets) column(i int) *schema.Column { return &t.table.Columns[t.ordinals[i]] }

// fit checks the number of values, and binds each for its column.
func (t insertTargets) fit(count int, offsetOf func(int) int, bind func(int) (*plan.Expr, error)) ([]*plan.Expr, error) {
	if count > len(t.ordinals) {
		return nil, sqlerr.New(sqlerr.SyntaxError, "INSERT has more expressions than target columns").At(offsetOf(len(t.ordinals)))
	} else if count < len(t.named) {
		return nil, sqlerr.New(sqlerr.SyntaxError, "INSERT has more target columns than expressions").At(locationOf(t.named[count]))
	}
	values := make([]*plan.Expr, count)
	for i := range values {
		var err error
		if values[i], err = bind(i); err != nil {
			return nil, err
		}
	}
	return values, nil
}

// insertSource returns a node and the values to insert for each of its rows.
func (b *binder) insertSource(targets insertTargets, stmt *pg.SelectStmt) (plan.Node, []*plan.Expr, error) {
	if stmt == nil { // DEFAULT VALUES
		return oneRow(), nil, nil
	}
	if stmt.ValuesLists != nil && handles(stmt, "values_lists", "limit_option", "op") == nil {
		return b.insertValues(targets, stmt.ValuesLists)
	}
	selected, err := b.selectStatement(nil, stmt)
	if err != nil {
		return nil, nil, err
	}
	exprs := exprsOf(selected.outputs)
	values, err := targets.fit(len(exprs),
		func(i int) int { return startOf(exprs[i]) },
		func(i int) (*plan.Expr, error) { return b.assigned(exprs[i], targets.column(i), "expression") })
	return selected.node, values, err
}

// insertValues binds each value for its column, where VALUES alone would look
// for a type common to all rows.
func (b *binder) insertValues(targets insertTargets, lists []*pg.Node) (plan.Node, []*plan.Expr, error) {
	s := &scope{clause: "VALUES"}
	rows, err := valueRows(lists, func(items []*pg.Node) ([]*plan.Expr, error) {
		return targets.fit(len(items),
			func(i int) int { return locationOf(items[i]) },
			func(i int) (*plan.Expr, error) { return b.value(s, items[i], targets.column(i)) })
	})
	if err != nil {
		return nil, nil, err
	}
	if len(rows) == 1 {
		return oneRow(), rows[0], nil
	}
	node := &plan.Values{Rows: rows}
	refs := make([]*plan.Expr, len(rows[0]))
	for i := range refs {
		refs[i] = b.newColumn(targets.column(i).Type.Type, targets.column(i).Modifier, origin{})
		node.Columns = append(node.Columns, refs[i].Column)
	}
	return node, refs, nil
}
