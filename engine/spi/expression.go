package spi

import (
	"slices"

	"github.com/eddydb/eddy/executor"
	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/sql/functions"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
)

// Datum is a value with its type.
type Datum struct {
	types.Value
	Type *types.Type
}

// simpleExpression is a SELECT of one value that needs neither a lock nor a snapshot.
type simpleExpression struct {
	evaluator *executor.Evaluator
	result    *types.Type
	stack     int
	// isConstant is set if PostgreSQL would evaluate it while planning, which shows in an error's context.
	isConstant bool
	// needsHost is set unless it is immutable.
	needsHost bool
	// shares has the slots of the arrays whose items the result may refer to.
	shares []int
	// item is set if the expression appends that to the array in the slot appendsTo.
	item      *executor.Evaluator
	appendsTo int
	// itemShares is shares for the item alone.
	itemShares []int
}

// simpleExpressionOf returns nil unless a program is one.
func simpleExpressionOf(program *executor.Program, within *schema.Routine) *simpleExpression {
	query, ok := program.Statement.(*plan.Query)
	if !ok || len(query.Output) != 1 {
		return nil
	}
	if source, ok := query.Root.(*plan.Values); !ok || len(source.Rows) != 1 || len(source.Columns) > 0 {
		return nil
	}
	e := query.Output[0]
	if needsSnapshot(e, within) {
		return nil
	}
	simple := &simpleExpression{evaluator: program.NewEvaluator(e), result: e.Type, stack: min(program.Size, maxProgramStack)}
	simple.needsHost = plan.UsageOf(e).Volatility != functions.Immutable
	simple.isConstant = !simple.needsHost
	plan.Walk(query.Output, func(e *plan.Expr) { simple.isConstant = simple.isConstant && e.Op != plan.Param })
	simple.shares = sharedBy(e)
	if isAppend(e) {
		simple.item = program.NewEvaluator(e.Args[1])
		simple.appendsTo = e.Args[0].Index
		simple.itemShares = sharedBy(e.Args[1])
	}
	return simple
}

// needsSnapshot reports whether an expression has a subquery, or a STABLE call that must agree with another call.
// A STABLE call on its own takes a snapshot when it needs one, and a body that is not VOLATILE has one throughout.
func needsSnapshot(e *plan.Expr, within *schema.Routine) bool {
	hasSubquery := false
	calls := map[schema.Volatility]int{}
	plan.Walk([]*plan.Expr{e}, func(e *plan.Expr) {
		hasSubquery = hasSubquery || e.Query != nil
		if e.Op == plan.Call && e.Function.Stored != nil {
			calls[e.Function.Stored.Routine.Volatility]++
		}
	})
	stable := calls[schema.Stable]
	return hasSubquery || within.Volatility == schema.Volatile && stable > 0 && stable+calls[schema.Volatile] > 1
}

// onlyInspects reports whether an expression keeps no reference to the lists that are its arguments.
func onlyInspects(e *plan.Expr) bool {
	switch e.Op {
	case plan.Compare, plan.IsNull, plan.IsDistinct, plan.Items:
		return true
	case plan.Call:
		isList := e.Type.Element != nil || e.Type.IsRecord()
		return e.Function.Stored == nil && (!isList || e.Function.Name == "[]")
	}
	return false
}

func isAppend(e *plan.Expr) bool {
	if e.Op != plan.Call || e.Function.Stored != nil || e.Function.Name != "||" && e.Function.Name != "array_append" {
		return false
	}
	return e.Args[0].Op == plan.Param && e.Args[0].Type == e.Type && e.Args[1].Type == e.Type.Element
}

// ready returns a statement as a simple expression, if it was one when it last ran and nothing has changed since.
func (c *Call) ready(s *Statement) *simpleExpression {
	p := s.plan
	if p == nil || p.simple == nil {
		return nil
	}
	if p.simple.needsHost {
		c.Host()
	}
	if !p.checked.is(c.Context) || !p.suitsTypes(c.Types) {
		return nil
	}
	return p.simple
}

// Simple evaluates a statement if it is a simple expression. Otherwise it returns the query for the caller to run.
func (c *Call) Simple(s *Statement) (Datum, *Query, error) {
	simple := c.ready(s)
	if simple == nil {
		q, err := c.Prepare(s)
		if err != nil || s.plan.simple == nil {
			return Datum{}, q, err
		}
		if err := q.Program.Authorize(c.Context.Rights); err != nil {
			return Datum{}, nil, err
		}
		s.plan.checked = environmentOf(c.Context)
		simple = s.plan.simple
	}
	c.evaluating = simple.stack
	v, err := simple.evaluator.Evaluate(c.Context, c.Values)
	if err != nil && simple.isConstant {
		c.running = s
		err = c.blame(err)
		c.running = nil
	}
	return Datum{v, simple.result}, nil, err
}

// Evaluate returns the value of a query of one column, or NULL if it has no row.
func (c *Call) Evaluate(s *Statement) (Datum, error) {
	if simple := c.ready(s); simple != nil && !simple.isConstant {
		c.evaluating = simple.stack
		v, err := simple.evaluator.Evaluate(c.Context, c.Values)
		return Datum{v, simple.result}, err
	}
	return c.evaluateInFull(s)
}

func (c *Call) evaluateInFull(s *Statement) (Datum, error) {
	d, q, err := c.Simple(s)
	if q == nil {
		return d, err
	}
	if !plan.IsQuery(q.Program.Statement) && q.Program.Result == nil {
		return Datum{}, withQuery(sqlerr.New(sqlerr.SyntaxError, "query is SELECT INTO, but it should be plain SELECT"), s)
	}
	row, count, err := c.First(q, 2)
	switch {
	case err != nil:
		return Datum{}, err
	case len(q.Columns) != 1:
		return Datum{}, withQuery(sqlerr.New(sqlerr.SyntaxError, "query returned %d columns", len(q.Columns)), s)
	case count > 1:
		return Datum{}, withQuery(sqlerr.New(sqlerr.CardinalityViolation, "query returned more than one row"), s)
	case count == 0:
		return Datum{Type: q.Columns[0].Type}, nil
	}
	return Datum{row[0], q.Columns[0].Type}, nil
}

func withQuery(err *sqlerr.Error, s *Statement) error {
	err.Context = "query: " + s.Text
	return err
}

// Appends reports whether a statement is known to append one item to the array in a slot. Item then evaluates only that.
func (c *Call) Appends(s *Statement, slot int) bool {
	simple := c.ready(s)
	return simple != nil && simple.item != nil && simple.appendsTo == slot
}

// Item returns what a statement Appends.
func (c *Call) Item(s *Statement) (types.Value, error) {
	c.evaluating = s.plan.simple.stack
	return s.plan.simple.item.Evaluate(c.Context, c.Values)
}

// sharedBy returns the slots of the arrays to whose items an expression may keep a reference.
func sharedBy(e *plan.Expr) (slots []int) {
	if e.Op == plan.Param && e.Type.Element != nil {
		return []int{e.Index}
	}
	for _, arg := range e.Args {
		if arg.Op != plan.Param || !onlyInspects(e) {
			slots = append(slots, sharedBy(arg)...)
		}
	}
	return slots
}

// ItemShares is Shares after a call of Item.
func (s *Statement) ItemShares(slot int) bool {
	simple := s.plan.simple
	return simple == nil || slices.Contains(simple.itemShares, slot)
}
