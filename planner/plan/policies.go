package plan

import (
	"slices"

	"github.com/eddydb/eddy/sql/schema"
)

// PolicyChoice is the policies that a plan applies to a table. The plan serves any role for which they are the same.
type PolicyChoice struct {
	Table *schema.Table
	// Through is as in a Need.
	Through *schema.View
	// Enforced is not set for a role that the table exempts.
	Enforced bool
	// Applied are those of All that are for the role.
	All, Applied []*schema.Policy
}

// ChoosePolicies returns the choice for the role that runs a plan.
func ChoosePolicies(rights *schema.Rights, catalog *schema.Catalog, table *schema.Table, through *schema.View) PolicyChoice {
	return PolicyChoice{Table: table, Through: through, All: catalog.PoliciesOn(table.ID)}.madeFor(rights)
}

func (c PolicyChoice) madeFor(rights *schema.Rights) PolicyChoice {
	rights = rightsThrough(rights, c.Through)
	c.Enforced = rights.BoundByPolicies(&rights.Current(c.Table).(*schema.Table).Access)
	c.Applied = nil
	for _, policy := range c.All {
		if c.Enforced && rights.IsTargetOf(policy) {
			c.Applied = append(c.Applied, policy)
		}
	}
	return c
}

// ServesRole reports whether a role is subject to the policies that the plan applies, and to no others.
func (p *Plan) ServesRole(rights *schema.Rights) bool {
	return !slices.ContainsFunc(p.Policies, func(planned PolicyChoice) bool {
		now := planned.madeFor(rights)
		return now.Enforced != planned.Enforced || !slices.Equal(now.Applied, planned.Applied)
	})
}

// HidesRows reports whether any policy holds in the plan.
func (p *Plan) HidesRows() bool {
	return slices.ContainsFunc(p.Policies, func(c PolicyChoice) bool { return c.Enforced })
}

// PolicyChecks is what policies require of a row, which a write puts in Row. A nil one requires nothing.
type PolicyChecks struct {
	Row    []Column
	Checks []PolicyCheck
}

// PolicyCheck fails a statement with Violation unless Condition holds.
type PolicyCheck struct {
	Condition *Expr
	Violation string
}

// Guard adds the conditions of policies to a scan that has not been optimized.
func (n *Scan) Guard(conditions []*Expr) {
	n.Filter = slices.Insert(n.Filter, n.Guards, conditions...)
	n.Guards += len(conditions)
}

// Policy returns the conditions that Guard has added.
func (n *Scan) Policy() []*Expr { return n.Filter[:n.Guards:n.Guards] }
