package schema

import (
	"slices"
	"strings"
)

// Policy says which rows of a table some roles may see or write, once the table has RowSecurity.
// Its header has no name, and a schema only if the table is temporary.
type Policy struct {
	Header
	Description
	// Label is its name, which no other policy of Table has.
	Label string `json:"label"`
	Table ID     `json:"table"`
	// Commands is AllCommands, or one of them.
	Commands Privileges `json:"commands"`
	// A row must pass any of the permissive policies, and all that are Restrictive.
	Restrictive bool `json:"restrictive,omitempty"`
	// Roles may be Everyone alone.
	Roles []ID `json:"roles"`
	// Using tests the rows that are there, and Check those that are written. Either may be nil.
	// The Query of each is the CREATE POLICY or ALTER POLICY that has the clause.
	Using *BoundText `json:"using,omitempty"`
	Check *BoundText `json:"check,omitempty"`
}

// AllCommands are those of a policy FOR ALL.
const AllCommands = Select | Insert | Update | Delete

// Storage implements Object.
func (*Policy) Storage() []ID { return nil }

// DependsOn implements Dependent.
func (p *Policy) DependsOn() []ID {
	ids := []ID{p.Table}
	for _, text := range TextsOf(p) {
		ids = append(ids, text.DependsOn()...)
	}
	return ids
}

// PoliciesOn returns those of a table, in order of name.
func (c *Catalog) PoliciesOn(table ID) []*Policy {
	policies := listOf[*Policy](c.group(idKey(policiesOfTable, table)))
	slices.SortFunc(policies, func(a, b *Policy) int { return strings.Compare(a.Label, b.Label) })
	return policies
}

// PoliciesNaming returns the policies of all databases that apply to a role by name, in order of ID.
func (c *Catalog) PoliciesNaming(role ID) []*Policy {
	return listOf[*Policy](c.group(idKey(policiesNamingRole, role)))
}

// WithPolicies returns relations, of which some may be nil, followed by the policies in force on them,
// by all that those read, and so on.
func (c *Catalog) WithPolicies(relations []Object) []Object {
	for i := 0; i < len(relations); i++ {
		table, ok := relations[i].(*Table)
		if !ok || !table.RowSecurity {
			continue
		}
		for _, policy := range c.PoliciesOn(table.ID) {
			relations = append(relations, policy)
			for _, text := range TextsOf(policy) {
				relations = c.withObjects(relations, text.reads())
			}
		}
		relations = c.WithBaseRelations(relations)
	}
	return relations
}

// BoundByPolicies reports whether a table's policies hold for the role.
func (r *Rights) BoundByPolicies(table *Access) bool {
	return table.RowSecurity && !r.Superuser && !r.BypassRLS && (table.ForceRowSecurity || !r.ActsAs(table.OwnerID()))
}

// IsTargetOf reports whether a policy is for the role.
func (r *Rights) IsTargetOf(policy *Policy) bool {
	return slices.ContainsFunc(policy.Roles, func(role ID) bool { return role == Everyone || r.ActsAs(role) })
}
