package executor

import (
	"github.com/eddydb/eddy/executor/changes"
	"github.com/eddydb/eddy/executor/table"
	"github.com/eddydb/eddy/planner/inspect"
	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/sql/functions"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
	"github.com/eddydb/eddy/storage"
)

// policyChecks is a compiled plan.PolicyChecks. A nil one passes every row.
type policyChecks struct {
	*plan.PolicyChecks
	conditions evaluators
}

func (c *compiler) policyChecks(p *plan.PolicyChecks) *policyChecks {
	if p == nil {
		return nil
	}
	compiled := &policyChecks{PolicyChecks: p}
	for _, check := range p.Checks {
		compiled.conditions = append(compiled.conditions, c.expr(check.Condition))
	}
	return compiled
}

func (p *policyChecks) check(f *frame, row []types.Value) error {
	if p == nil {
		return nil
	}
	layout(p.Row).restore(f, row)
	for i, check := range p.Checks {
		passes, err := p.conditions[i : i+1].hold(f)
		if err != nil {
			return err
		}
		if !passes {
			return sqlerr.Denied("%s", check.Violation)
		}
	}
	return nil
}

// over returns a write whose new rows must pass the checks.
func (p *policyChecks) over(f *frame, write table.Write) table.Write {
	if p != nil {
		write.Check = func(row []types.Value) error { return p.check(f, row) }
	}
	return write
}

// maxRowTests bounds the programs that an Executor keeps for RowTests.
const maxRowTests = 1024

type rowTestKey struct{ table, role schema.ID }

// Audience returns what judges the events in a view for the role of a context, whose policies are evaluated in that context.
func (e *Executor) Audience(ctx *functions.Context, view *storage.View) *changes.Audience {
	testOf := func(t *schema.Table) (changes.RowTest, error) {
		program, err := e.rowTest(ctx, view.Catalog, t)
		if err != nil {
			return changes.RowTest{}, err
		}
		passes := func(row []types.Value) (found bool, err error) {
			err = program.Read(view, Inputs{Context: ctx, Memory: ctx.Memory, Params: row}, func([]types.Value) error {
				found = true
				return nil
			})
			return found, err
		}
		return changes.RowTest{Reads: program.UsedParams, Passes: passes}, program.Authorize(ctx.Rights)
	}
	return &changes.Audience{Rights: ctx.Rights, View: view, TestOf: testOf}
}

func (e *Executor) rowTest(ctx *functions.Context, catalog *schema.Catalog, t *schema.Table) (*Program, error) {
	key := rowTestKey{t.ID, ctx.Rights.ID}
	if program, ok := e.rowTests.Get(key); ok && program.HoldsIn(catalog) && program.ServesRole(ctx.Rights) && program.Zone == "" {
		return program, nil
	}
	p, err := inspect.RowTestOf(t, catalog, ctx)
	if err != nil {
		return nil, err
	}
	program := e.Compile(p)
	e.rowTests.Add(key, program)
	return program, nil
}
