package write

import (
	"cmp"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/eddydb/eddy/planner/bind/build"
	"github.com/eddydb/eddy/planner/bind/query"
	"github.com/eddydb/eddy/planner/bind/scope"
	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/sql/functions"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
	"github.com/eddydb/eddy/storage/lock"
)

// rowChoice is the FROM or USING and the WHERE of an UPDATE or DELETE.
type rowChoice struct {
	input      plan.Node
	conditions []*plan.Expr
	// key is set for WHERE CURRENT OF.
	key *plan.Expr
}

// chooseRows also adds the names in from to the destination's scope.
func (b *Binder) chooseRows(dest destination, from []*pg.Node, where *pg.Node) (choice rowChoice, err error) {
	b.ExposeKeys(dest.scan)
	if dest.view == nil {
		b.queries.From.OfferSystemColumns(dest.scope.Relations[0])
	}
	choice.input = dest.rows()
	if from != nil {
		others, names, err := b.queries.From.Clause(nil, from)
		if err == nil {
			dest.scope.Namespace, err = dest.scope.Join(names)
		}
		if err != nil {
			return choice, err
		}
		choice.input = query.NewJoin(plan.InnerJoin, choice.input, others)
	}
	if current := where.GetCurrentOfExpr(); current != nil {
		choice.key, err = b.currentRow(dest, current)
		return choice, err
	}
	condition, err := b.exprs.Condition(dest.scope.In("WHERE"), where, "WHERE")
	if err != nil {
		return choice, err
	}
	for _, check := range dest.view.checks() {
		b.Optimizer.Keep(check.Conditions)
	}
	choice.conditions = append(dest.view.conditions(), dest.view.behindBarrier(condition).Conjuncts()...)
	return choice, nil
}

// rowsToChange plans the search for the rows that a command changes, once all the statement's expressions are bound.
func (b *Binder) rowsToChange(dest destination, choice rowChoice, command schema.Privileges) (*plan.Lock, error) {
	input := choice.input
	if choice.conditions != nil {
		input = &plan.Filter{Input: input, Conditions: slices.Clone(choice.conditions)}
	}
	if dest.isTriggered() { // which has no rows to lock
		return &plan.Lock{Input: b.Optimize(input)}, nil
	}
	if err := dest.access.guard(dest.scan, command); err != nil {
		return nil, err
	}
	rows := b.lockTarget(input, dest.scan, choice.conditions)
	if choice.key != nil {
		plan.ReadOnly(rows, dest.scan, choice.key)
	}
	return rows, nil
}

// lockTarget locks the target's row in each of input. A newer version must pass the policies and the conditions again.
func (b *Binder) lockTarget(input plan.Node, target *plan.Scan, conditions []*plan.Expr) *plan.Lock {
	b.Optimizer.Keep(target.Policy())
	recheck := slices.Concat(target.Policy(), conditions)
	return b.OptimizeRows(&plan.Lock{Input: input, Target: target, Mode: lock.ForNoKeyUpdate, Recheck: recheck})
}

func (b *Binder) update(stmt *pg.UpdateStmt) (plan.Statement, error) {
	dest, err := b.writeTarget(stmt.Relation, updating)
	if err != nil {
		return nil, err
	}
	choice, err := b.chooseRows(dest, stmt.FromClause, stmt.WhereClause)
	if err != nil {
		return nil, err
	}
	update := &plan.Update{}
	update.Set, err = b.assignments(dest, dest.scope, stmt.TargetList)
	if err != nil {
		return nil, err
	}
	b.Plan.Tag = "UPDATE"
	update.Returning, err = b.returning(dest, dest.scope, stmt.ReturningList)
	if err != nil {
		return nil, err
	}
	update.Rows, err = b.rowsToChange(dest, choice, schema.Update)
	if err != nil {
		return nil, err
	}
	update.NewRow, err = dest.access.checks(query.OfNewRow, schema.Update)
	return dest.finish(update), err
}

// assignments binds a SET list, with nil for each column that it leaves alone.
func (b *Binder) assignments(dest destination, s *scope.Scope, list []*pg.Node) ([]*plan.Expr, error) {
	list, err := dest.tableTargets(list, updating)
	if err != nil {
		return nil, err
	}
	table, s := dest.view.withDefaults(dest.scan.Table), s.In("UPDATE")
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
		dest.access.need(schema.Update, ordinal)
		p, err := b.partOf(s, &table.Columns[ordinal], target)
		if err != nil {
			return nil, err
		}
		value, err := b.partValue(s, assignedValue(target.Val), p)
		if err != nil {
			return nil, err
		}
		set[ordinal], err = b.withPart(cmp.Or(set[ordinal], build.ScanColumn(dest.scan, ordinal)), p, value)
		if err != nil {
			return nil, err
		}
	}
	for i, value := range set {
		var err error
		if value != nil && !whole[i] { // a domain's value is checked once all its parts are in
			set[i], err = b.domains.Check(value, table.Columns[i].Domain)
			if err != nil {
				return nil, err
			}
		}
	}
	return set, nil
}

func (b *Binder) delete(stmt *pg.DeleteStmt) (plan.Statement, error) {
	dest, err := b.writeTarget(stmt.Relation, deleting)
	if err != nil {
		return nil, err
	}
	choice, err := b.chooseRows(dest, stmt.UsingClause, stmt.WhereClause)
	if err != nil {
		return nil, err
	}
	b.Plan.Tag = "DELETE"
	returning, err := b.returning(dest, dest.scope, stmt.ReturningList)
	if err != nil {
		return nil, err
	}
	rows, err := b.rowsToChange(dest, choice, schema.Delete)
	if err != nil {
		return nil, err
	}
	rows.Mode = lock.ForUpdate
	return dest.finish(&plan.Delete{Rows: rows, Returning: returning}), nil
}

// currentRow binds WHERE CURRENT OF as the key of a row of dest.scan.
func (b *Binder) currentRow(dest destination, clause *pg.CurrentOfExpr) (*plan.Expr, error) {
	if dest.view != nil {
		return nil, sqlerr.New(sqlerr.FeatureNotSupported, "WHERE CURRENT OF on a view is not implemented")
	}
	cursor, err := b.exprs.Variable(clause.CursorName)
	if err != nil {
		return nil, err
	}
	if cursor == nil || cursor.Type != types.RefCursor {
		cursor = plan.NewConst(types.RefCursor, types.NewString(clause.CursorName))
	}
	table := dest.scan.Table
	return b.overloads.Apply(&functions.Function{
		Name: "current of", Args: []*types.Type{types.RefCursor}, Result: types.Text, Volatility: functions.SessionBound,
		CalledOnNull: true,
		Scalar: func(ctx *functions.Context, args []types.Value) (types.Value, error) {
			if args[0].IsNull() {
				return types.Null, sqlerr.New(sqlerr.NullValueNotAllowed, "cursor variable \"%s\" is null", clause.CursorName)
			}
			return ctx.Session.CurrentRow(args[0].Str(), table)
		},
	}, []*plan.Expr{cursor})
}
