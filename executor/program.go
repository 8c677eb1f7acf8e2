package executor

import (
	"errors"

	"github.com/eddydb/eddy/planner"
	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/sql/functions"
	"github.com/eddydb/eddy/sql/parser"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/types"
	"github.com/eddydb/eddy/storage"
)

// Program is a compiled plan. It is immutable.
type Program struct {
	*plan.Plan
	body body
	// slots and memos size a frame.
	slots, memos int
	rules        map[*schema.Table]*rules
}

// body runs a statement, and returns the number of rows read or written. The row
// given to emit lasts only for the call.
type body func(f *frame, emit func([]types.Value) error) (int64, error)

// Inputs is what differs between runs of a program.
type Inputs struct {
	Context  *functions.Context
	Params   []types.Value
	Literals []parser.Literal
	// Replica is set under session_replication_role = replica, where foreign keys do not act.
	Replica bool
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
	views map[schema.ID]ViewSource
	// sortMemory is 0 if sorts are not to spill.
	sortMemory int
	// compiled keeps a subquery that a plan mentions twice from running twice.
	compiled  map[*plan.Expr]evaluator
	common    map[*plan.CommonTable]*commonTable
	workMemos map[plan.Column]int
	// measuring is not nil under EXPLAIN ANALYZE, and holds the nodes being wrapped for it.
	measuring map[plan.Node]bool
	// extension compiles the operators that a Kit's user has added.
	extension func(plan.Node, plan.Columns) Operator
}

// Compile compiles a plan, without caching it.
func (e *Executor) Compile(p *plan.Plan) *Program {
	c := &compiler{Program: &Program{Plan: p, slots: p.Columns, rules: map[*schema.Table]*rules{}}, views: e.views, sortMemory: e.sortMemory, compiled: map[*plan.Expr]evaluator{}}
	for _, r := range p.Rules {
		c.Program.rules[r.Table] = c.rules(r)
	}
	switch s := p.Statement.(type) {
	case *plan.Define:
		c.body = c.define(s)
	case *plan.Explain:
		c.body = c.explain(s)
	default:
		if c.body = c.statement(s); c.body != nil && p.Writes {
			c.body = buffered(c.withSideEffects(c.body))
		}
	}
	return c.Program
}

// statement compiles a query or a write, and returns nil for anything else.
func (c *compiler) statement(statement plan.Statement) body {
	switch s := statement.(type) {
	case *plan.Query:
		return c.query(s)
	case *plan.Insert:
		return c.insert(s)
	case *plan.Update:
		return c.change(s.Rows, s.Set, s.Returning)
	case *plan.Delete:
		return c.change(s.Rows, nil, s.Returning)
	case *plan.Merge:
		return c.merge(s)
	}
	return nil
}

// Executable reports whether Execute runs the program. Other statements are the
// session's to carry out.
func (p *Program) Executable() bool { return p.body != nil }

// errStaleView asks for the statement to be undone and run on a newer snapshot.
var errStaleView = errors.New("a row moved after the statement's snapshot")

// Execute runs a program that was prepared for request, and returns its row count.
// If it fails, the caller must roll back what it may have written.
func (e *Executor) Execute(tx *storage.Tx, request planner.Request, program *Program, inputs Inputs, sink Sink) (int64, error) {
	view, program, err := e.lock(tx, request, program, inputs.Context)
	if err != nil {
		return 0, err
	}
	defer func() { view.Close() }()
	inputs.Context.Catalog = view.Catalog
	f, err := program.newFrame(inputs)
	if err != nil {
		return 0, err
	}
	before := tx.Savepoint()
	if err := sink.Start(program.Plan); err != nil {
		return 0, err
	}
	for {
		f.tx, f.view = tx, view
		sink.Reads(view)
		count, err := program.run(f, sink.Row)
		if !errors.Is(err, errStaleView) {
			return count, err
		}
		tx.Undo(before) // the locks stay, so that each attempt gets further
		view.Close()
		view, f.memory, f.large, f.written, f.writes = tx.View(), 0, nil, nil, nil
		clear(f.memos)
	}
}

func (p *Program) run(f *frame, emit func([]types.Value) error) (int64, error) {
	defer f.closeSpools()
	return p.body(f, emit)
}

// lock takes a program's locks and a view, and plans again for as long as the
// catalog turns out to have changed meanwhile. A role waits for no lock that it has no right to.
func (e *Executor) lock(tx *storage.Tx, request planner.Request, program *Program, ctx *functions.Context) (*storage.View, *Program, error) {
	for {
		if err := program.Authorize(request.Rights); err != nil {
			return nil, nil, err
		}
		for _, l := range program.Locks {
			if err := tx.LockTable(ctx.Cancel, l.Table, l.Mode); err != nil {
				return nil, nil, err
			}
		}
		for _, name := range program.Names {
			if _, err := tx.ClaimName(ctx.Cancel, name); err != nil {
				return nil, nil, err
			}
		}
		view := tx.View()
		if view.Catalog == program.Catalog {
			return view, program, nil
		}
		request.Catalog, request.Rights = view.Catalog, request.Rights.In(tx.LatestCatalog())
		ctx.Rights = request.Rights
		view.Close()
		var err error
		if program, err = e.Prepare(request); err != nil {
			return nil, nil, err
		}
	}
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
	return evaluate(f)
}

func (c *compiler) query(q *plan.Query) body {
	input, output := c.operator(q.Root, reads(q.Output...)), c.exprs(q.Output)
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
