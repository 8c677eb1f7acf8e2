package query

import (
	"cmp"
	"fmt"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/eddydb/eddy/planner/bind/build"
	"github.com/eddydb/eddy/planner/bind/collate"
	"github.com/eddydb/eddy/planner/bind/expr"
	"github.com/eddydb/eddy/planner/bind/scope"
	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/planner/syntax"
	"github.com/eddydb/eddy/sql/sqlerr"
)

var setKinds = map[pg.SetOperation]plan.SetKind{
	pg.SetOperation_SETOP_UNION:     plan.UnionAll,
	pg.SetOperation_SETOP_INTERSECT: plan.IntersectAll,
	pg.SetOperation_SETOP_EXCEPT:    plan.ExceptAll,
}

func (b *Binder) setOperation(outer *scope.Scope, stmt *pg.SelectStmt) (scope.Selection, error) {
	sides, err := syntax.Each([]*pg.SelectStmt{stmt.Larg, stmt.Rarg}, func(side *pg.SelectStmt) (scope.Selection, error) {
		return b.SelectStatement(outer, side)
	})
	if err != nil {
		return scope.Selection{}, err
	}
	return b.combine(stmt, sides[0], sides[1])
}

// combine applies a set operation to its bound sides.
func (b *Binder) combine(stmt *pg.SelectStmt, left, right scope.Selection) (scope.Selection, error) {
	name := strings.TrimPrefix(stmt.Op.String(), "SETOP_")
	if len(left.Outputs) != len(right.Outputs) {
		err := sqlerr.New(sqlerr.SyntaxError, "each %s query must have the same number of columns", name)
		if len(right.Outputs) > 0 {
			err = err.At(build.StartOf(right.Outputs[0].Expr))
		}
		return scope.Selection{}, err
	}
	op := &plan.SetOperation{Kind: setKinds[stmt.Op]}
	outputs := make([]scope.Output, len(left.Outputs))
	for i := range outputs {
		pair := []*plan.Expr{left.Outputs[i].Expr, right.Outputs[i].Expr}
		common, err := b.coerce.Unify(name, pair)
		if err == nil && (!stmt.All || op.Kind != plan.UnionAll) {
			err = cmp.Or(expr.RequireOrdered(pair[0], expr.EqualityOperator), b.CollateKeys(pair))
		}
		if err != nil {
			return scope.Selection{}, err
		}
		left.Outputs[i].Expr = pair[0]
		right.Outputs[i].Expr = pair[1]
		outputs[i] = scope.Output{Name: left.Outputs[i].Name, Expr: b.NewColumn(common.Type, common.Modifier)}
		outputs[i].Expr.Offset = build.StartOf(pair[0])
		outputs[i].Expr.Collation = collate.OfColumn(pair...)
		outputs[i].Expr.Domain = common.Domain
		b.Plan.ClaimColumn(outputs[i].Expr)
		op.Columns = append(op.Columns, outputs[i].Expr.Column)
	}
	op.Left, op.LeftColumns = b.materialize(left)
	op.Right, op.RightColumns = b.materialize(right)
	switch {
	case stmt.All:
	case op.Kind == plan.UnionAll:
		return scope.Selection{Node: &plan.Distinct{Input: op, On: op.Columns}, Outputs: outputs}, nil
	default:
		op.Left = &plan.Distinct{Input: op.Left, On: op.LeftColumns}
	}
	return scope.Selection{Node: op, Outputs: outputs}, nil
}

// materialize returns a node that has a column for each output.
func (b *Binder) materialize(s scope.Selection) (plan.Node, []plan.Column) {
	p := b.NewProjection(s.Node)
	columns := p.Columns(scope.ExprsOf(s.Outputs))
	return p.Finish(), columns
}

func (b *Binder) values(outer *scope.Scope, lists []*pg.Node) (scope.Selection, error) {
	s := &scope.Scope{Outer: outer, Clause: "VALUES"}
	rows, err := ValueRows(lists, func(items []*pg.Node) ([]*plan.Expr, error) { return b.exprs.BindAll(s, items) })
	if err != nil {
		return scope.Selection{}, err
	}
	node := &plan.Values{Rows: rows}
	outputs := make([]scope.Output, len(rows[0]))
	column := make([]*plan.Expr, len(rows))
	for i := range outputs {
		for r, row := range rows {
			column[r] = row[i]
		}
		common, err := b.coerce.Unify("VALUES", column)
		if err != nil {
			return scope.Selection{}, err
		}
		for r, row := range rows {
			row[i] = column[r]
		}
		outputs[i] = scope.Output{Name: fmt.Sprintf("column%d", i+1), Expr: b.NewColumn(common.Type, common.Modifier)}
		outputs[i].Expr.Collation = collate.OfColumn(column...)
		outputs[i].Expr.Domain = common.Domain
		node.Columns = append(node.Columns, outputs[i].Expr.Column)
	}
	return scope.Selection{Node: node, Outputs: outputs}, nil
}

// ValueRows checks that the lists of a VALUES have one length, and calls bind on each.
func ValueRows(lists []*pg.Node, bind func(items []*pg.Node) ([]*plan.Expr, error)) ([][]*plan.Expr, error) {
	width := len(lists[0].GetList().Items)
	if width > build.MaxResultColumns {
		return nil, sqlerr.New(sqlerr.TooManyColumns, "VALUES lists can have at most %d entries", build.MaxResultColumns)
	}
	return syntax.Each(lists, func(list *pg.Node) ([]*plan.Expr, error) {
		items := list.GetList().Items
		if len(items) != width {
			return nil, sqlerr.New(sqlerr.SyntaxError, "VALUES lists must all be the same length").At(syntax.LocationOf(items[0]))
		}
		return bind(items)
	})
}
