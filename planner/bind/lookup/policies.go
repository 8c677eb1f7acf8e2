package lookup

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"
	"google.golang.org/protobuf/proto"

	"github.com/eddydb/eddy/sql/parser"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/sqlerr"
)

// PolicyClause is the USING or the WITH CHECK of a policy.
type PolicyClause struct {
	*schema.Policy
	IsCheck bool
}

// ClausesOf returns those that a policy has.
func ClausesOf(policy *schema.Policy) []PolicyClause {
	return slices.DeleteFunc([]PolicyClause{{policy, false}, {policy, true}}, func(c PolicyClause) bool { return c.Text() == nil })
}

// Text returns nil if the policy lacks the clause.
func (c PolicyClause) Text() *schema.BoundText {
	if c.IsCheck {
		return c.Check
	}
	return c.Using
}

// PolicyParts returns the table that a CREATE POLICY or an ALTER POLICY names, and one of its clauses, which may be nil.
func PolicyParts(statement *pg.Node, isCheck bool) (table *pg.RangeVar, condition *pg.Node) {
	var parts interface {
		GetTable() *pg.RangeVar
		GetQual() *pg.Node
		GetWithCheck() *pg.Node
	} = statement.GetCreatePolicyStmt()
	if alter := statement.GetAlterPolicyStmt(); alter != nil {
		parts = alter
	}
	if isCheck {
		return parts.GetTable(), parts.GetWithCheck()
	}
	return parts.GetTable(), parts.GetQual()
}

// WithinPolicy binds a clause with the meaning that it had when it was written.
// Its subqueries read with the privileges of the owner of through, unless that is nil.
func WithinPolicy[T any](b *Resolver, clause PolicyClause, through *schema.View, bind func(*pg.RangeVar, *pg.Node) (T, error)) (T, error) {
	inlines := !b.Switches.NoRewrites && !b.IgnoresPolicies && b.Rights != nil
	return WithinStoredText(b, func() (none T, err error) {
		statement, err := parseStored(clause.Text().Query)
		if err != nil {
			return none, err
		}
		table, condition := PolicyParts(statement, clause.IsCheck)
		if hasSubquery(condition) {
			if err := b.views.admitPolicy(b.Catalog.Object(clause.Table)); err != nil {
				return none, err
			}
			defer func(open []schema.Object) { b.views.open = open }(b.views.open)
			b.views.open = append(b.views.open, b.Catalog.Object(clause.Table))
		}
		if err := b.restoreMeaning(clause.Text()); err != nil {
			return none, err
		}
		b.Transitions = nil
		b.text.inlines = inlines
		b.text.through = through
		return bind(table, condition)
	})
}

// InPolicy reports whether the subquery of a policy is being bound.
func (r *Resolver) InPolicy() bool {
	return slices.ContainsFunc(r.views.open, func(open schema.Object) bool { return schema.ViewOf(open) == nil })
}

func hasSubquery(node *pg.Node) (found bool) {
	parser.Visit(node, func(message proto.Message) {
		_, isSubquery := message.(*pg.SubLink)
		found = found || isSubquery
	})
	return found
}

func (e *viewExpansion) admitPolicy(table schema.Object) error {
	if slices.Contains(e.open, table) {
		const message = "infinite recursion detected in policy for relation \"%s\""
		return sqlerr.New(sqlerr.InvalidObjectDefinition, message, table.Head().Name.Name)
	}
	return e.admit(table)
}
