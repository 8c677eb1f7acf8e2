package build

import (
	"slices"

	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/sql/schema"
)

// A query's or a write's plan serves every role, and lists what it needs. DDL is planned
// for one run, and is checked against Request.Rights as it is planned.

// PrivilegePath is the way by which a statement reaches a relation: through each view of a stack.
// Its needs have no privileges yet.
type PrivilegePath []plan.Need

// NeedAlong has the plan require one of some privileges at each step of a path.
func (b *Builder) NeedAlong(steps PrivilegePath, anyOf schema.Privileges) {
	for _, need := range steps {
		need.AnyOf = anyOf
		b.addNeed(need)
	}
}

// NeedOnColumns is NeedAlong for a privilege that some columns may have instead. With none, any one will do.
func (b *Builder) NeedOnColumns(steps PrivilegePath, privilege schema.Privileges, columns ...schema.ColumnID) {
	for _, need := range steps {
		need.AnyOf = privilege
		need.ByColumn = true
		listed := b.addNeed(need)
		for _, column := range columns {
			if !slices.Contains(listed.Columns, column) {
				listed.Columns = append(listed.Columns, column)
			}
		}
	}
}

// addNeed returns the plan's entry for a need, which it shares with those that differ only in their columns.
func (b *Builder) addNeed(need plan.Need) *plan.Need {
	i := slices.IndexFunc(b.Plan.Needs, func(other plan.Need) bool {
		return other.Object == need.Object && other.AnyOf == need.AnyOf && other.Through == need.Through && other.ByColumn == need.ByColumn
	})
	if i < 0 {
		i = len(b.Plan.Needs)
		b.Plan.Needs = append(b.Plan.Needs, need)
	}
	return &b.Plan.Needs[i]
}

// Unevaluated binds expressions that the statement may never evaluate. It returns what they need, and leaves that out of the plan.
func (b *Builder) Unevaluated(bind func()) []plan.Need {
	needs, unrepeatable, hiddenReads := b.Plan.Needs, b.Unrepeatable, b.Plan.HiddenReads
	b.Plan.Needs = nil
	bind()
	theirs := b.Plan.Needs
	b.Plan.Needs = needs
	b.Unrepeatable = unrepeatable
	b.Plan.HiddenReads = hiddenReads
	return theirs
}

// IsOnSchema reports whether a need is for a privilege on a schema.
func IsOnSchema(need plan.Need) bool {
	_, ok := need.Object.(*schema.Namespace)
	return ok
}

// PreferSchemaError returns err, unless the statement has looked into a schema that is closed to its role.
func (b *Builder) PreferSchemaError(err error) error {
	for _, need := range b.Plan.Needs {
		if IsOnSchema(need) {
			if denied := need.Check(b.Rights); denied != nil {
				return denied
			}
		}
	}
	return err
}
