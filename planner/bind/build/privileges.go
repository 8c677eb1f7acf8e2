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
		if !slices.Contains(b.Plan.Needs, need) {
			b.Plan.Needs = append(b.Plan.Needs, need)
		}
	}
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
