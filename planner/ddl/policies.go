package ddl

import (
	"cmp"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/eddydb/eddy/planner/bind"
	"github.com/eddydb/eddy/planner/bind/lookup"
	"github.com/eddydb/eddy/planner/syntax"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/storage/lock"
)

// policyDefiner plans the statements about policies.
type policyDefiner struct{ *definer }

var policyCommands = map[string]schema.Privileges{
	"all": schema.AllCommands, "select": schema.Select, "insert": schema.Insert, "update": schema.Update, "delete": schema.Delete,
}

// policyDefinition plans a statement about a policy, and reports whether node is one.
func (d policyDefiner) policyDefinition(node *pg.Node) (planned bool, err error) {
	const kind = pg.ObjectType_OBJECT_POLICY
	tag := "ALTER POLICY"
	switch {
	case node.GetCreatePolicyStmt() != nil:
		tag = "CREATE POLICY"
		err = d.create(node)
	case node.GetAlterPolicyStmt() != nil:
		err = d.alter(node)
	case node.GetRenameStmt().GetRenameType() == kind:
		err = d.rename(node.GetRenameStmt())
	case node.GetDropStmt().GetRemoveType() == kind:
		tag = "DROP POLICY"
		err = d.drop(node.GetDropStmt())
	case node.GetCommentStmt().GetObjtype() == kind:
		tag = "COMMENT"
		err = d.comment(node.GetCommentStmt())
	default:
		return false, nil
	}
	d.Plan.Tag = tag
	return true, err
}

// ownTable returns the table of a policy that the statement changes. That gets a new definition too, so that
// a transaction which knows the old policies cannot write to it.
func (d policyDefiner) ownTable(name *pg.RangeVar) (*schema.Table, error) {
	edit, err := d.editNamed(name, lock.AccessExclusive, false)
	if err != nil {
		return nil, err
	}
	if edit.Old.Materialized != nil {
		return nil, sqlerr.New(sqlerr.WrongObjectType, "\"%s\" is not a table", name.Relname)
	}
	return edit.Old, nil
}

func (d policyDefiner) named(table schema.ID, name string) *schema.Policy {
	policies := d.Catalog.PoliciesOn(table)
	if i := slices.IndexFunc(policies, func(p *schema.Policy) bool { return p.Label == name }); i >= 0 {
		return policies[i]
	}
	return nil
}

func (d policyDefiner) own(tableName *pg.RangeVar, name string) (*schema.Policy, error) {
	table, err := d.ownTable(tableName)
	if err != nil {
		return nil, err
	}
	if policy := d.named(table.ID, name); policy != nil {
		return policy, nil
	}
	return nil, sqlerr.New(sqlerr.UndefinedObject, "policy \"%s\" for table \"%s\" does not exist", name, table.Name.Name)
}

func (d policyDefiner) setName(policy *schema.Policy, name string) error {
	if d.named(policy.Table, name) != nil {
		table := d.Catalog.Object(policy.Table).Head().Name.Name
		return sqlerr.New(sqlerr.DuplicateObject, "policy \"%s\" for table \"%s\" already exists", name, table)
	}
	policy.Label = name
	return nil
}

func (d policyDefiner) create(node *pg.Node) error {
	stmt := node.GetCreatePolicyStmt()
	policy := &schema.Policy{Commands: policyCommands[stmt.CmdName], Restrictive: !stmt.Permissive}
	if err := checkClauses(policy, stmt.Qual, stmt.WithCheck); err != nil {
		return err
	}
	table, err := d.ownTable(stmt.Table)
	if err != nil {
		return err
	}
	policy.Table = table.ID
	policy.Database = table.Database
	if table.Temporary() {
		policy.Schema = table.Schema
	}
	d.createObject(policy)
	return cmp.Or(d.setRoles(policy, stmt.Roles), d.setClauses(policy, node), d.setName(policy, stmt.PolicyName))
}

func (d policyDefiner) alter(node *pg.Node) error {
	stmt := node.GetAlterPolicyStmt()
	old, err := d.own(stmt.Table, stmt.PolicyName)
	if err != nil {
		return err
	}
	policy := d.redefine(old).(*schema.Policy)
	return cmp.Or(d.setRoles(policy, stmt.Roles), d.setClauses(policy, node), checkClauses(policy, stmt.Qual, stmt.WithCheck))
}

func checkClauses(policy *schema.Policy, using, check *pg.Node) error {
	switch {
	case check != nil && policy.Commands&(schema.Insert|schema.Update) == 0:
		return sqlerr.New(sqlerr.SyntaxError, "WITH CHECK cannot be applied to SELECT or DELETE")
	case using != nil && policy.Commands == schema.Insert:
		return sqlerr.New(sqlerr.SyntaxError, "only WITH CHECK expression allowed for INSERT")
	}
	return nil
}

// setRoles leaves a policy's roles as they are if none is named.
func (d policyDefiner) setRoles(policy *schema.Policy, specs []*pg.Node) (err error) {
	if specs == nil {
		return nil
	}
	policy.Roles, err = syntax.Each(specs, d.grants.grantee)
	if len(policy.Roles) > 1 && slices.Contains(policy.Roles, schema.Everyone) {
		d.Warn(sqlerr.InvalidParameterValue, "ignoring specified roles other than PUBLIC")
		policy.Roles = []schema.ID{schema.Everyone}
	}
	return err
}

// setClauses gives a policy those that a statement has. Each is bound alone, since a later statement may replace it alone.
func (d policyDefiner) setClauses(policy *schema.Policy, statement *pg.Node) error {
	for _, clause := range []**schema.BoundText{&policy.Using, &policy.Check} {
		name, condition := lookup.PolicyParts(statement, clause == &policy.Check)
		if condition == nil {
			continue
		}
		text, err := d.bindClause(d.Catalog.Object(policy.Table).(*schema.Table), name, condition)
		if err != nil {
			return err
		}
		*clause = &text
	}
	return nil
}

func (d policyDefiner) bindClause(table *schema.Table, name *pg.RangeVar, condition *pg.Node) (schema.BoundText, error) {
	b := bind.New(d.Request)
	b.Env.ClockRead = false
	b.Transitions = nil // which the policy would outlive
	b.Plan.Params = nil
	if _, err := b.Queries.PolicyCondition(name, condition, b.Queries.NewPolicyRow(table)); err != nil {
		return schema.BoundText{}, b.PreferSchemaError(err)
	}
	text, err := b.Capture()
	for _, held := range b.Plan.Locks {
		d.Lock(d.Catalog.Object(held.Table), held.Mode)
	}
	d.Plan.Needs = append(d.Plan.Needs, b.Plan.Needs...)
	d.Names.Mentions.StoredObjects = append(d.Names.Mentions.StoredObjects, b.Names.Mentions.StoredObjects...)
	return text, err
}

func (d policyDefiner) rename(stmt *pg.RenameStmt) error {
	old, err := d.own(stmt.Relation, stmt.Subname)
	if err != nil {
		return err
	}
	return d.setName(d.redefine(old).(*schema.Policy), stmt.Newname)
}

func (d policyDefiner) comment(stmt *pg.CommentStmt) error {
	old, err := d.own(splitPartName(stmt.Object))
	if err == nil {
		d.redefine(old).(*schema.Policy).Comment = stmt.Comment
	}
	return err
}

func (d policyDefiner) drop(stmt *pg.DropStmt) error {
	table, name := splitPartName(stmt.Objects[0])
	policy, err := d.own(table, name)
	if err != nil {
		return d.skipMissingPart(stmt, "policy", err)
	}
	d.drops.dropObject(policy)
	return nil
}

// stripRoles is DROP OWNED for policies. One that is left without a role goes.
func (d policyDefiner) stripRoles(roles []*schema.Role) {
	var policies []*schema.Policy
	for _, role := range roles {
		policies = append(policies, d.Catalog.PoliciesNaming(role.ID)...)
	}
	for _, old := range schema.SortedByID(policies) {
		kept := slices.DeleteFunc(slices.Clone(old.Roles), func(id schema.ID) bool { return hasRole(roles, id) })
		switch {
		case old.Database != d.Database:
		case len(kept) == 0:
			d.drops.dropObject(old)
		default:
			d.editLocked(d.Catalog.Object(old.Table).(*schema.Table), lock.AccessExclusive)
			d.redefine(old).(*schema.Policy).Roles = kept
		}
	}
}

// setRowSecurity carries out ENABLE, DISABLE, FORCE or NO FORCE ROW LEVEL SECURITY.
func (t *tableEdit) setRowSecurity(command pg.AlterTableType) {
	switch command {
	case pg.AlterTableType_AT_EnableRowSecurity, pg.AlterTableType_AT_DisableRowSecurity:
		t.New.RowSecurity = command == pg.AlterTableType_AT_EnableRowSecurity
	default:
		t.New.ForceRowSecurity = command == pg.AlterTableType_AT_ForceRowSecurity
	}
}
