package planner

import (
	"fmt"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/sql/sqlerr"
)

var setKinds = map[pg.SetOperation]plan.SetKind{
	pg.SetOperation_SETOP_UNION:     plan.UnionAll,
	pg.SetOperation_SETOP_INTERSECT: plan.IntersectAll,
	pg.SetOperation_SETOP_EXCEPT:    plan.ExceptAll,
}

func (b *binder) setOperation(outer *scope, stmt *pg.SelectStmt) (selection, error) {
	sides, err := each([]*pg.SelectStmt{stmt.Larg, stmt.Rarg}, func(side *pg.SelectStmt) (selection, error) {
		return b.selectStatement(outer, side)
	})
	if err != nil {
		return selection{}, err
	}
	return b.combine(stmt, sides[0], sides[1])
}

// combine applies a set operation to its bound sides.
func (b *binder) combine(stmt *pg.SelectStmt, left, right selection) (selection, error) {
	name := strings.TrimPrefix(stmt.Op.String(), "SETOP_")
	if len(left.outputs) != len(right.outputs) {
		err := sqlerr.New(sqlerr.SyntaxError, "each %s query must have the same number of columns", name)
		if len(right.outputs) > 0 {
			err = err.At(startOf(right.outputs[0].expr))
		}
		return selection{}, err
	}
	op := &plan.SetOperation{Kind: setKinds[stmt.Op]}
	outputs := make([]output, len(left.outputs))
	for i := range outputs {
		pair := []*plan.Expr{left.outputs[i].expr, right.outputs[i].expr}
		common, err := b.unify(name, pair)
		if err == nil && (!stmt.All || op.Kind != plan.UnionAll) {
			err = ordered(pair[0], equalityOperator)
		}
		if err != nil {
			return selection{}, err
		}
		left.outputs[i].expr = pair[0]
		right.outputs[i].expr = pair[1]
		outputs[i] = output{left.outputs[i].name, b.newColumn(common.Type, common.Modifier, origin{})}
		outputs[i].expr.Offset = startOf(pair[0])
		outputs[i].expr.Collation = columnCollation(pair...)
		outputs[i].expr.Domain = common.Domain
		op.Columns = append(op.Columns, outputs[i].expr.Column)
	}
	op.Left, op.LeftColumns = b.materialize(left)
	op.Right, op.RightColumns = b.materialize(right)
	switch {
	case stmt.All:
	case op.Kind == plan.UnionAll:
		return selection{node: &plan.Distinct{Input: op, On: op.Columns}, outputs: outputs}, nil
	default:
		op.Left = &plan.Distinct{Input: op.Left, On: op.LeftColumns}
	}
	return selection{node: op, outputs: outputs}, nil
}

// materialize returns a node that has a column for each output.
func (b *binder) materialize(s selection) (plan.Node, []plan.Column) {
	p := b.projection(s.node)
	columns := p.columns(exprsOf(s.outputs))
	return p.finish(), columns
}

func (b *binder) values(outer *scope, lists []*pg.Node) (selection, error) {
	s := &scope{outer: outer, clause: "VALUES"}
	rows, err := valueRows(lists, func(items []*pg.Node) ([]*plan.Expr, error) { return b.exprs(s, items) })
	if err != nil {
		return selection{}, err
	}
	node := &plan.Values{Rows: rows}
	outputs := make([]output, len(rows[0]))
	column := make([]*plan.Expr, len(rows))
	for i := range outputs {
		for r, row := range rows {
			column[r] = row[i]
		}
		common, err := b.unify("VALUES", column)
		if err != nil {
			return selection{}, err
		}
		for r, row := range rows {
			row[i] = column[r]
		}
		outputs[i] = output{fmt.Sprintf("column%d", i+1), b.newColumn(common.Type, common.Modifier, origin{})}
		outputs[i].expr.Collation = columnCollation(column...)
		outputs[i].expr.Domain = common.Domain
		node.Columns = append(node.Columns, outputs[i].expr.Column)
	}
	return selection{node: node, outputs: outputs}, nil
}

func valueRows(lists []*pg.Node, bind func(items []*pg.Node) ([]*plan.Expr, error)) ([][]*plan.Expr, error) {
	width := len(lists[0].GetList().Items)
	if width > MaxResultColumns {
		return nil, sqlerr.New(sqlerr.TooManyColumns, "VALUES lists can have at most %d entries", MaxResultColumns)
	}
	return each(lists, func(list *pg.Node) ([]*plan.Expr, error) {
		items := list.GetList().Items
		if len(items) != width {
			return nil, sqlerr.New(sqlerr.SyntaxError, "VALUES lists must all be the same length").At(locationOf(items[0]))
		}
		return bind(items)
	})
}
