package executor

import (
	"cmp"
	"errors"
	"math"

	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
)

// operator calls emit once for each row, with the row in the frame's slots, and
// stops at the first error.
type operator func(f *frame, emit func() error) error

// operator compiles a node, of whose columns only the needed have to be set.
func (c *compiler) operator(node plan.Node, needed plan.Columns) operator {
	c.Size += operatorSize
	if c.measuring != nil && !c.measuring[node] {
		return c.measured(node, needed)
	}
	switch n := node.(type) {
	case *plan.Input:
		return supplied(n.Columns, func(f *frame, emit func([]types.Value) error) error { return f.Input(emit) })
	case *plan.Scan:
		return c.scan(n, needed)
	case *plan.Append:
		return c.append(n, needed)
	case *plan.ServerView:
		return c.serverView(n)
	case *plan.TransitionScan:
		return supplied(n.Columns, func(f *frame, emit func([]types.Value) error) error {
			return f.Context.Transitions[n.Position].Each(emit)
		})
	case *plan.CommonScan:
		return c.commonScan(n)
	case *plan.Subplan:
		return c.operator(n.Input, needed)
	case *plan.Lookup:
		return c.lookup(n, needed)
	case *plan.With:
		return c.with(n, needed)
	case *plan.Recursive:
		return c.recursive(n)
	case *plan.WorkTable:
		return c.workTable(n)
	case *plan.Values:
		return c.values(n)
	case *plan.Generate:
		return c.generate(n)
	case *plan.Filter:
		return c.filter(n, needed)
	case *plan.Project:
		return c.project(n, needed)
	case *plan.Join:
		return c.join(n, needed)
	case *plan.Aggregate:
		return c.aggregate(n)
	case *plan.GroupingSets:
		return c.groupingSets(n)
	case *plan.Window:
		return c.window(n, needed)
	case *plan.LimitWithTies:
		return c.limitWithTies(n, needed)
	case *plan.Distinct:
		return c.distinct(n, needed)
	case *plan.Sort:
		sort := c.sort(n, needed)
		return func(f *frame, emit func() error) error { return sort(f, math.MaxInt64, emit) }
	case *plan.Limit:
		return c.limit(n, needed)
	case *plan.Lock:
		return c.lock(n, needed)
	case *plan.SetOperation:
		return c.setOperation(n)
	}
	return c.extension(node, needed)
}

func (c *compiler) serverView(n *plan.ServerView) operator {
	source := c.views[n.View.ID]
	return supplied(n.Columns, func(f *frame, emit func([]types.Value) error) error { return source(f.Context, emit) })
}

// supplied is the operator for rows that come from outside the executor.
func supplied(columns layout, source func(f *frame, emit func([]types.Value) error) error) operator {
	return func(f *frame, emit func() error) error {
		return source(f, func(row []types.Value) error {
			if err := f.step(); err != nil {
				return err
			}
			columns.restore(f, row)
			return emit()
		})
	}
}

func (c *compiler) values(n *plan.Values) operator {
	rows := make([]evaluators, len(n.Rows))
	for i, row := range n.Rows {
		rows[i] = compileEach(row, c.plain)
	}
	return func(f *frame, emit func() error) error {
		for _, row := range rows {
			if err := cmp.Or(f.step(), assign(f, n.Columns, row)); err != nil {
				return err
			}
			if err := emit(); err != nil {
				return err
			}
		}
		return nil
	}
}

func assign(f *frame, columns []plan.Column, values evaluators) (err error) {
	for i, evaluate := range values {
		f.slots[columns[i]], err = evaluate(f)
		if err != nil {
			return err
		}
	}
	return nil
}

func (c *compiler) filter(n *plan.Filter, needed plan.Columns) operator {
	input := c.operator(n.Input, needed.Union(reads(n.Conditions...)))
	conditions := c.exprs(n.Conditions)
	return func(f *frame, emit func() error) error {
		return input(f, func() error {
			if ok, err := conditions.hold(f); !ok {
				return err
			}
			return emit()
		})
	}
}

func (c *compiler) project(n *plan.Project, needed plan.Columns) operator {
	var columns []plan.Column
	var exprs []*plan.Expr
	for i, e := range n.Exprs {
		if needed.Has(n.Columns[i]) || plan.UsageOf(e).Volatile() {
			columns = append(columns, n.Columns[i])
			exprs = append(exprs, e)
		}
	}
	input := c.operator(n.Input, needed.Union(reads(exprs...)))
	values := c.exprs(exprs)
	return func(f *frame, emit func() error) error {
		return input(f, func() error {
			if err := assign(f, columns, values); err != nil {
				return err
			}
			return emit()
		})
	}
}

func (c *compiler) limit(n *plan.Limit, needed plan.Columns) operator {
	var input boundedOperator
	if sort, ok := n.Input.(*plan.Sort); ok {
		input = c.sort(sort, needed)
	} else {
		rows := c.operator(n.Input, needed)
		input = func(f *frame, _ int64, emit func() error) error { return rows(f, emit) }
	}
	bounds := c.exprs([]*plan.Expr{n.Offset, n.Count})
	errFull := errors.New("limit reached") // its own, as it may pass through other limits
	return func(f *frame, emit func() error) error {
		skip, end, err := limitBounds(f, bounds)
		if err != nil || end == skip {
			return err
		}
		var position int64
		err = input(f, end, func() error {
			position++
			if position <= skip {
				return nil
			}
			if err := emit(); err != nil || position < end {
				return err
			}
			return errFull
		})
		if errors.Is(err, errFull) {
			return nil
		}
		return err
	}
}

// limitBounds evaluates OFFSET and LIMIT into the positions of the first row to keep
// and the first after it to drop.
func limitBounds(f *frame, bounds evaluators) (skip, end int64, err error) {
	var values [2]types.Value
	if err := bounds.into(f, values[:]); err != nil {
		return 0, 0, err
	}
	skip = values[0].Int()
	count := values[1].Int()
	switch {
	case skip < 0:
		return 0, 0, sqlerr.New(sqlerr.InvalidRowCountInOffset, "OFFSET must not be negative")
	case count < 0:
		return 0, 0, sqlerr.New(sqlerr.InvalidRowCountInLimit, "LIMIT must not be negative")
	case values[1].IsNull() || count > math.MaxInt64-skip:
		return skip, math.MaxInt64, nil
	}
	return skip, skip + count, nil
}
