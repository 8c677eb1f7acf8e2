package plan

import "github.com/eddydb/eddy/sql/schema"

// Need is a privilege without which a plan must not run. Plans are shared between
// roles, so needs are checked at each run.
type Need struct {
	Object schema.Object
	AnyOf  schema.Privileges
	// ByColumn lets each of Columns have the privilege in place of their relation. With none, any one will do.
	ByColumn bool
	Columns  []schema.ColumnID
	// Through is the view whose owner must have it, or nil for the role that runs the plan.
	Through *schema.View
}

// Check fails unless the need is met when a role runs the plan.
func (n Need) Check(rights *schema.Rights) error {
	rights = rightsThrough(rights, n.Through)
	if n.ByColumn {
		return rights.RequireOnColumns(n.Object, n.AnyOf, n.Columns)
	}
	return rights.Require(n.Object, n.AnyOf)
}

// rightsThrough returns those of a view's owner, or for nil the given ones.
func rightsThrough(rights *schema.Rights, view *schema.View) *schema.Rights {
	if view == nil {
		return rights
	}
	return rights.Of(rights.Current(view).(*schema.View).OwnerID())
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
