package executor

import (
	"cmp"

	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/sql/functions"
	"github.com/eddydb/eddy/sql/memory"
	"github.com/eddydb/eddy/sql/parser"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
	"github.com/eddydb/eddy/storage"
)

// Program is a compiled plan. It is immutable.
type Program struct {
	*plan.Plan
	// Size counts its expressions and operators. Its run takes no more stack than a few calls for each.
	Size int
	// Blind is set if it only inserts values, and so reads no row and never starts again.
	Blind bool
	body  body
	// slots and memos size a frame.
	slots, memos int
	definitions
	budget *memory.Pool
	// unreadable, unless it is nil, is why each run fails.
	unreadable error
}

// operatorSize is what an operator counts in the Size of its program.
const operatorSize = 8

// body runs a statement, and returns the number of rows read or written. The row
// given to emit lasts only for the call.
type body func(f *frame, emit func([]types.Value) error) (int64, error)

// Inputs is what differs between runs of a program.
type Inputs struct {
	Context *functions.Context
	// Memory is what the run draws from. By default it is the Executor's budget.
	Memory   *memory.Pool
	Params   []types.Value
	Literals []parser.Literal
	// Replica is set under session_replication_role = replica, where foreign keys do not act and other triggers fire.
	Replica bool
	// Suspendable is set if the client may stop between two rows, and run other statements meanwhile.
	Suspendable bool
	// Input yields the rows of a plan.Input.
	Input func(emit func([]types.Value) error) error
}

// Sink receives a statement's result.
type Sink interface {
	// Start is called first, with the plan that is about to run.
	Start(*plan.Plan) error
	// Reads is called with the view that the statement reads, and again if that is replaced.
	Reads(*storage.View)
	// Row must not keep the slice.
	Row([]types.Value) error
}

// compiler builds one Program.
type compiler struct {
	*Program
	executor *Executor
	views    map[schema.ID]ViewSource
	// compiled keeps a subquery that a plan mentions twice from running twice.
	compiled  map[*plan.Expr]evaluator
	common    map[*plan.CommonTable]*commonTable
	workMemos map[plan.Column]int
	// measuring is not nil under EXPLAIN ANALYZE, and holds the nodes being wrapped for it.
	measuring map[plan.Node]bool
	// extension compiles the operators that a Kit's user has added.
	extension func(plan.Node, plan.Columns) Operator
}

// Compile compiles a plan.
func (e *Executor) Compile(p *plan.Plan) *Program {
	program := &Program{Plan: p, slots: p.Columns, budget: e.budget}
	program.definitions = definitions{rules: map[*schema.Table]*rules{}, triggers: map[schema.ID]*triggers{}}
	if explain, ok := p.Statement.(*plan.Explain); !ok || explain.Analyze {
		program.unreadable = p.CheckPopulated()
	}
	c := &compiler{Program: program, executor: e, views: e.views, compiled: map[*plan.Expr]evaluator{}}
	switch s := p.Statement.(type) {
	case plan.DDL:
		c.body = c.define(s.Definition())
		if refresh, ok := s.(*plan.Refresh); ok && refresh.Difference != nil {
			c.body = (&difference{c.redefinition(*refresh.Difference)}).run
		}
		if relations := s.Definition().Triggers; relations != nil {
			c.body = c.withTruncateTriggers(relations, c.body)
		}
	case *plan.TableRules:
		c.addRules(s.Rules)
	case *plan.Explain:
		c.body = c.explain(s)
	default:
		c.body = c.statement(s)
		if c.body != nil && p.Writes {
			c.body = buffered(c.body)
		}
		c.Blind = insertsValues(s) && p.RoutineCalls == 0 && len(c.compiled) == 0
	}
	return c.Program
}

func insertsValues(statement plan.Statement) bool {
	modify, ok := statement.(*plan.Modify)
	if !ok || modify.SideEffects != nil || modify.Triggers != nil {
		return false
	}
	insert, ok := modify.Main.(*plan.Insert)
	if !ok || insert.OnConflict != nil {
		return false
	}
	_, ok = insert.Source.(*plan.Values)
	return ok
}

// statement compiles a query or a write, and returns nil for anything else.
func (c *compiler) statement(statement plan.Statement) body {
	switch s := statement.(type) {
	case *plan.CopyFrom:
		return c.statement(s.Insert)
	case *plan.CopyTo:
		return c.statement(s.Source)
	case *plan.DeclareCursor:
		return c.statement(s.Query)
	case *plan.Modify:
		c.addRules(s.Rules...)
		c.addTriggers(s.Triggers)
		return c.withSideEffects(c.statement(s.Main), s.SideEffects)
	case *plan.Query:
		return c.query(s)
	case *plan.Insert:
		return c.insert(s)
	case *plan.Update:
		return c.change(s.Rows, s.Set, s.NewRow, s.Returning)
	case *plan.Delete:
		return c.change(s.Rows, nil, nil, s.Returning)
	case *plan.Instead:
		return c.instead(s)
	case *plan.Merge:
		return c.merge(s)
	}
	return nil
}

// addRules compiles the rules of the tables that the program may write.
func (c *compiler) addRules(tables ...*plan.Rules) {
	for _, r := range tables {
		c.Program.rules[r.Table] = c.rules(r)
	}
}

// Executable reports whether an Execution runs the program. Other statements are the
// session's to carry out.
func (p *Program) Executable() bool { return p.body != nil }

func (p *Program) run(f *frame, emit func([]types.Value) error) (int64, error) {
	f.Memory = cmp.Or(f.Memory, p.budget)
	defer f.release()
	if p.unreadable != nil {
		return 0, new(*sqlerr.From(p.unreadable)) // a copy, to which the caller may add
	}
	return p.body(f, emit)
}

// Read runs a query on a view of its catalog, outside any transaction.
func (p *Program) Read(view *storage.View, inputs Inputs, emit func([]types.Value) error) error {
	f, err := p.newFrame(inputs)
	if err != nil {
		return err
	}
	f.view = view
	_, err = p.run(f, emit)
	return err
}

// Evaluate returns an argument of one of Eddy's own statements.
func (p *Program) Evaluate(e *plan.Expr, inputs Inputs) (types.Value, error) {
	c := &compiler{Program: &Program{Plan: p.Plan, slots: p.Columns}}
	evaluate := c.unhoisted(e, c.plain)
	f, err := c.newFrame(inputs)
	if err != nil {
		return types.Null, err
	}
	defer f.release()
	return evaluate(f)
}

func (c *compiler) query(q *plan.Query) body {
	input := c.operator(q.Root, reads(q.Output...))
	output := c.exprs(q.Output)
	return func(f *frame, emit func([]types.Value) error) (count int64, err error) {
		row := make([]types.Value, len(output))
		err = input(f, func() error {
			if err := output.into(f, row); err != nil {
				return err
			}
			count++
			return emit(row)
		})
		return count, err
	}
}
