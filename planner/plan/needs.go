package plan

import "github.com/eddydb/eddy/sql/schema"

// Need is a privilege without which a plan must not run. Plans are shared between
// roles, so needs are checked at each run.
type Need struct {
	Object schema.Object
	AnyOf  schema.Privileges
	// Through is the view whose owner must have it, or nil for the role that runs the plan.
	Through *schema.View
}

// Check fails unless the need is met when a role runs the plan.
func (n Need) Check(rights *schema.Rights) error {
	if n.Through != nil {
		rights = rights.Of(rights.Current(n.Through).(*schema.View).OwnerID())
	}
	return rights.Require(n.Object, n.AnyOf)
}

// Authorize fails unless a role may run the plan.
func (p *Plan) Authorize(rights *schema.Rights) error {
	for _, need := range p.Needs {
		if err := need.Check(rights); err != nil {
			return err
		}
	}
	return nil
}
