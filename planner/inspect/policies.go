package inspect

import (
	"github.com/eddydb/eddy/planner/bind"
	"github.com/eddydb/eddy/planner/bind/build"
	"github.com/eddydb/eddy/planner/bind/lookup"
	"github.com/eddydb/eddy/planner/bind/query"
	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/sql/functions"
	"github.com/eddydb/eddy/sql/parser"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/sqlerr"
)

// RowTestOf plans a query that has a row if the role of a context may see the row of a table that is in its parameters.
func RowTestOf(table *schema.Table, catalog *schema.Catalog, ctx *functions.Context) (_ *plan.Plan, err error) {
	defer sqlerr.Catch(&err)
	recording, reads := catalog.Record()
	defer reads.Stop()
	b := bind.New(build.Request{
		Statement: &parser.Statement{}, Catalog: recording, Database: table.Database, Rights: ctx.Rights, Env: new(ctx.Env),
		Sessionless: true,
	})
	table = recording.Object(table.ID).(*schema.Table)
	policies, err := b.Queries.PoliciesAt(build.PrivilegePath{{Object: table}})
	if err != nil {
		return nil, err
	}
	visible, err := policies.Checks(query.OfNewRow, query.Requirement{Command: schema.Select})
	if err != nil {
		return nil, err
	}
	row := &plan.Values{Columns: visible.Row, Rows: make([][]*plan.Expr, 1)}
	filter := &plan.Filter{Input: row}
	for _, check := range visible.Checks {
		filter.Conditions = append(filter.Conditions, check.Condition)
	}
	read := plan.UsageOf(filter.Conditions...).Free()
	for i, column := range table.Columns {
		value := plan.NewExpr(plan.Param, column.Type.Type)
		value.Index = i
		row.Rows[0] = append(row.Rows[0], value)
		if read.Has(visible.Row[i]) {
			b.Plan.UsedParams[i] = true
		}
	}
	b.Plan.Statement = &plan.Query{Root: b.Optimize(filter)}
	b.Optimizer.Finish()
	b.Plan.Reads = reads
	return b.FinishPlan(), nil
}

// PolicyClause writes the USING or the WITH CHECK of a policy.
func (w Writer) PolicyClause(clause lookup.PolicyClause) (string, error) {
	b := notingBinder(w.Context)
	table, condition, err := b.PolicyClause(clause)
	if err != nil {
		return "", err
	}
	return w.writer(b).RowCondition(table, condition)
}
