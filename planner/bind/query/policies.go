package query

import (
	"fmt"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/eddydb/eddy/planner/bind/build"
	"github.com/eddydb/eddy/planner/bind/lookup"
	"github.com/eddydb/eddy/planner/bind/scope"
	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
)

// Policies binds the row security of one table, for the role that reaches it. A nil one is for a table that hides nothing.
type Policies struct {
	*Binder
	plan.PolicyChoice
}

// PoliciesAt returns those of the table at the end of a path, and ties the plan to them.
func (b *Binder) PoliciesAt(path build.PrivilegePath) (*Policies, error) {
	if len(path) == 0 || b.Rights == nil || b.IgnoresPolicies {
		return nil, nil
	}
	step := path[len(path)-1]
	table, isTable := step.Object.(*schema.Table)
	if !isTable || !table.RowSecurity && !b.Rights.Current(table).(*schema.Table).RowSecurity {
		return nil, nil
	}
	choice := plan.ChoosePolicies(b.Rights, b.Catalog, table, step.Through)
	isNoted := func(other plan.PolicyChoice) bool { return other.Table == table && other.Through == step.Through }
	if !slices.ContainsFunc(b.Plan.Policies, isNoted) {
		b.Plan.Policies = append(b.Plan.Policies, choice)
	}
	switch {
	case !choice.Enforced:
		return nil, nil
	case b.RefusesPolicies:
		return nil, sqlerr.Denied("query would be affected by row-level security policy for table \"%s\"", table.Name.Name)
	}
	return &Policies{b, choice}, nil
}

// Guard has a scan pass over the rows that any of some commands may not see.
func (p *Policies) Guard(scan *plan.Scan, commands ...schema.Privileges) error {
	if p == nil {
		return nil
	}
	row := PolicyRow{TableOID: func() *plan.Expr { return p.TableOID(scan) }}
	for ordinal := range scan.Columns {
		row.Columns = append(row.Columns, build.ScanColumn(scan, ordinal))
	}
	for _, command := range commands {
		tests, err := p.tests(row, Requirement{Command: command})
		if err != nil {
			return err
		}
		for _, test := range tests {
			scan.Guard(test.condition.Conjuncts())
		}
	}
	return nil
}

// Requirement is that a row pass the policies of a command: by WITH CHECK if IsNew, and else by USING.
type Requirement struct {
	Command schema.Privileges
	IsNew   bool
}

// Violation is the message for a row that fails. It takes the policy's name, if it has one, and the table's.
type Violation string

// The messages for a row that is written, for the one that an upsert finds, and for the one that a MERGE matches.
const (
	OfNewRow      Violation = "new row violates row-level security policy%s for table \"%s\""
	OfConflictRow Violation = "new row violates row-level security policy%s (USING expression) for table \"%s\""
	OfMergedRow   Violation = "target row violates row-level security policy%s (USING expression) for table \"%s\""
)

// Checks returns the tests of a row that a statement must not pass over in silence.
func (p *Policies) Checks(violation Violation, requirements ...Requirement) (*plan.PolicyChecks, error) {
	if p == nil {
		return nil, nil
	}
	row := p.NewPolicyRow(p.Table)
	checks := &plan.PolicyChecks{Row: build.ColumnsOf(row.Columns)}
	for _, requirement := range requirements {
		tests, err := p.tests(row, requirement)
		if err != nil {
			return nil, err
		}
		for _, test := range tests {
			message := fmt.Sprintf(string(violation), test.name, p.Table.Name.Name)
			checks.Checks = append(checks.Checks, plan.PolicyCheck{Condition: test.condition, Violation: message})
		}
	}
	return checks, nil
}

// policyTest is all the permissive policies together, or one restrictive policy, which then has its name for a message.
type policyTest struct {
	condition *plan.Expr
	name      string
}

func (p *Policies) tests(row PolicyRow, requirement Requirement) ([]policyTest, error) {
	var permissive []*plan.Expr
	var restrictive []policyTest
	for _, policy := range p.Applied {
		clause := lookup.PolicyClause{Policy: policy, IsCheck: requirement.IsNew && policy.Check != nil}
		if policy.Commands&requirement.Command == 0 || clause.Text() == nil {
			continue
		}
		condition, err := lookup.WithinPolicy(p.names, clause, p.Through, func(name *pg.RangeVar, node *pg.Node) (*plan.Expr, error) {
			return p.PolicyCondition(name, node, row)
		})
		if err != nil {
			return nil, err
		}
		if policy.Restrictive {
			restrictive = append(restrictive, policyTest{condition, " \"" + policy.Label + "\""})
		} else {
			permissive = append(permissive, condition)
		}
	}
	return append([]policyTest{{condition: anyOf(permissive)}}, restrictive...), nil
}

func anyOf(conditions []*plan.Expr) *plan.Expr {
	switch len(conditions) {
	case 0:
		return plan.NewConst(types.Bool, types.NewBool(false))
	case 1:
		return conditions[0]
	}
	return plan.NewExpr(plan.Or, types.Bool, conditions...)
}

// PolicyRow is the row that a policy tests.
type PolicyRow struct {
	Columns  []*plan.Expr
	TableOID func() *plan.Expr
}

// NewPolicyRow gives each of a table's columns a plan column.
func (b *Binder) NewPolicyRow(table *schema.Table) PolicyRow {
	return PolicyRow{b.NewRow(table), func() *plan.Expr { return plan.NewConst(types.OID, types.NewInt(int64(table.ID))) }}
}

// PolicyCondition binds a clause of a policy over a row of the table with a name.
func (b *Binder) PolicyCondition(name *pg.RangeVar, node *pg.Node, row PolicyRow) (*plan.Expr, error) {
	ref, err := b.names.Reference(name)
	if err != nil {
		return nil, err
	}
	known, _ := b.names.Target(ref)
	table := known.Object.(*schema.Table)
	r := &scope.Relation{Name: table.Name.Name, Schema: table.Schema, RowTypeOwner: table, TableOID: row.TableOID}
	for i, column := range table.Columns {
		row.Columns[i].Domain = column.Domain
		r.Columns = append(r.Columns, scope.Output{Name: column.Name, Expr: row.Columns[i]})
	}
	r.Fields = r.Columns
	r = known.AsBound(r)
	b.notes.Target(name, r, table)
	return b.exprs.Condition(&scope.Scope{Namespace: r.Namespace(), Clause: "policy expressions"}, node, "POLICY")
}
