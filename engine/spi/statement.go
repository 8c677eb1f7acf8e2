package spi

import (
	"slices"
	"time"

	"github.com/eddydb/eddy/executor"
	"github.com/eddydb/eddy/planner"
	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/sql/functions"
	"github.com/eddydb/eddy/sql/parser"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
	"github.com/eddydb/eddy/sql/types/datetime"
)

// Scope gives meaning to the names in a statement.
type Scope interface {
	// Find is as in a planner.Body. typeOf returns the entry of Call.Types for a slot.
	Find(name []string, typeOf func(slot int) *types.Type) (*planner.Variable, error)
}

// Statement is SQL in a body, with the plan that it had when it last ran.
type Statement struct {
	Parsed *parser.Statement
	// Kind and Text are how an error's context shows it, which it does not if Kind is "". The text of Parsed starts at Offset.
	Kind, Text string
	Offset     int
	// Scope is nil for a statement that the body has computed. That has Params instead, and shares its plan with clients.
	Scope  Scope
	Params []*types.Type
	// Body lacks Find, which comes from Scope.
	Body planner.Body

	plan    *prepared
	rowType RowTypeCache
}

// prepared is a program, and what a Call needs in order to use it again.
type prepared struct {
	*executor.Program
	body *planner.Body
	// variables has the slots that the statement names, and dynamic the types that it has found in Call.Types.
	variables []int
	dynamic   []slotType
	// checked is where the plan was last found to hold, and to be allowed.
	checked environment
	// simple is nil unless the statement is a simple expression.
	simple *simpleExpression
}

type slotType struct {
	slot int
	*types.Type
}

// environment is the part of a functions.Context on which a plan and its privileges depend.
type environment struct {
	catalog    *schema.Catalog
	rights     *schema.Rights
	zone       *time.Location
	styles     datetime.Styles
	searchPath []string
}

func environmentOf(ctx *functions.Context) environment {
	return environment{catalog: ctx.Catalog, rights: ctx.Rights, zone: ctx.Zone, styles: ctx.Styles, searchPath: ctx.SearchPath}
}

func (e *environment) is(ctx *functions.Context) bool {
	return e.catalog == ctx.Catalog && e.rights == ctx.Rights && e.zone == ctx.Zone && e.styles == ctx.Styles &&
		SamePath(e.searchPath, ctx.SearchPath)
}

// SamePath compares search paths, which mostly are the very same.
func SamePath(a, b []string) bool {
	return len(a) == len(b) && (len(a) == 0 || &a[0] == &b[0] || slices.Equal(a, b))
}

func (p *prepared) suitsTypes(present []*types.Type) bool {
	for _, used := range p.dynamic {
		if present[used.slot] != used.Type {
			return false
		}
	}
	return true
}

// Variables returns the slots that the statement's latest plan reads.
func (s *Statement) Variables() []int { return s.plan.variables }

// Shares reports whether the latest result of the statement may still refer to the items of an array variable.
func (s *Statement) Shares(slot int) bool {
	switch {
	case s.plan == nil:
		return false
	case s.plan.simple != nil:
		return slices.Contains(s.plan.simple.shares, slot)
	}
	return slices.Contains(s.plan.variables, slot)
}

// Prepare returns a statement that is ready to run on the call's variables.
func (c *Call) Prepare(s *Statement) (*Query, error) {
	q := &Query{Request: c.request(s), Arguments: c.Values, statement: s}
	c.running = s
	err := c.plan(q)
	if err == nil && c.Routine.Volatility != schema.Volatile && !OnlyReads(q.Program.Plan) {
		err = sqlerr.New(sqlerr.FeatureNotSupported, "%s is not allowed in a non-volatile function", q.Program.Command())
	}
	if err != nil {
		q, err = nil, c.blame(err)
	}
	c.running = nil
	return q, err
}

// Describe plans a statement that is not about to run.
func (c *Call) Describe(s *Statement) (*plan.Plan, error) {
	request := c.request(s)
	request.DescribeOnly = true
	p, err := c.planAnew(s, request)
	if err != nil {
		return nil, err
	}
	return p.Plan, nil
}

func (c *Call) request(s *Statement) planner.Request {
	request := c.Host().Request(s.Parsed)
	request.Params = s.Params
	request.Transitions = c.Context.Transitions
	return request
}

func (c *Call) plan(q *Query) error {
	s := q.statement
	p := s.plan
	if p == nil || p.Transient || !p.suitsTypes(c.Types) || !p.suits(&q.Request) {
		var err error
		p, err = c.planAnew(s, q.Request)
		if err != nil {
			return err
		}
		p.checked.searchPath = q.Request.SearchPath
		s.plan = p
	}
	q.Request.Body = p.body
	q.Program = p.Program
	return nil
}

func (p *prepared) suits(request *planner.Request) bool {
	return request.Suits(p.Plan) && slices.Equal(p.checked.searchPath, request.SearchPath)
}

func (c *Call) planAnew(s *Statement, request planner.Request) (_ *prepared, err error) {
	p := &prepared{}
	if s.Scope != nil || s.Body.Cursor != nil {
		p.body = new(s.Body)
	}
	if s.Scope != nil {
		p.body.Find = p.finder(s.Scope, slices.Clone(c.Types))
	}
	request.Body = p.body
	p.Program, err = c.plans.Program(request)
	if err == nil && s.Scope != nil {
		p.simple = simpleExpressionOf(p.Program, c.Routine)
	}
	return p, err
}

// finder returns the Find of a plan that goes by these types of the variables, and notes what it looks up.
func (p *prepared) finder(scope Scope, present []*types.Type) func([]string) (*planner.Variable, error) {
	typeOf := func(slot int) *types.Type {
		if used := (slotType{slot, present[slot]}); !slices.Contains(p.dynamic, used) {
			p.dynamic = append(p.dynamic, used)
		}
		return present[slot]
	}
	return func(name []string) (*planner.Variable, error) {
		v, err := scope.Find(name, typeOf)
		if v != nil && !slices.Contains(p.variables, v.Slot) {
			p.variables = append(p.variables, v.Slot)
		}
		return v, err
	}
}

// OnlyReads reports whether a plan is that of a query which neither writes nor locks rows.
func OnlyReads(p *plan.Plan) bool {
	switch p.Statement.(type) {
	case *plan.Query:
		return true
	case *plan.DeclareCursor:
		return p.Tag == "SELECT" && !p.Writes
	}
	return false
}
