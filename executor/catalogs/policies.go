package catalogs

import (
	"math/bits"

	"github.com/eddydb/eddy/planner/bind/lookup"
	"github.com/eddydb/eddy/planner/inspect"
	"github.com/eddydb/eddy/sql/functions"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/types"
)

const pgPolicy schema.ID = 3256

func (version) addPolicy(out *rows, p *schema.Policy) {
	command := byte('*')
	if p.Commands != schema.AllCommands {
		command = schema.PrivilegeLetters[bits.TrailingZeros16(uint16(p.Commands))]
	}
	out.add(cells{
		{"oid", number(p.ID)}, {"polname", text(p.Label)}, {"polrelid", number(p.Table)}, {"polcmd", number(command)},
		{"polpermissive", flag(!p.Restrictive)}, {"polroles", types.NewArray(numbers(p.Roles))},
		{"polqual", choose(p.Using == nil, types.Null, nodeTree(usingTree, p.ID, 0))},
		{"polwithcheck", choose(p.Check == nil, types.Null, nodeTree(withCheckTree, p.ID, 0))},
	})
}

func writePolicyClause(writer inspect.Writer, oid schema.ID, isCheck bool) (string, error) {
	policy, ok := visibleObject(writer.Context, oid).(*schema.Policy)
	clause := lookup.PolicyClause{Policy: policy, IsCheck: isCheck}
	if !ok || clause.Text() == nil {
		return "", nil
	}
	return writer.PolicyClause(clause)
}

func (d dependencies) ofPolicy(p *schema.Policy) {
	d.onColumns(addressOf(p), p.Table, nil, automatic)
	d.ofText(addressOf(p), p)
}

func policyFunctions() []functions.Function {
	return []functions.Function{
		describer("row_security_active", types.Bool, rowSecurityActive, types.OID),
		describer("row_security_active", types.Bool, rowSecurityActive, types.Text),
	}
}

func rowSecurityActive(ctx *functions.Context, args []types.Value) (types.Value, error) {
	relation, err := findRelation(ctx, args)
	return flag(relation != nil && ctx.Rights.BoundByPolicies(relation.AccessControl())), err
}
