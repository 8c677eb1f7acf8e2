package commands

import (
	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/sql/sqlerr"
)

func dropNode(c *Call, statement *plan.DropNode) error {
	a := &arguments{call: c}
	id := a.name("the node's ID", statement.ID)
	if a.err != nil {
		return a.err
	}
	if err := c.requireSuperuser("drop nodes"); err != nil {
		return err
	}
	if c.Node == nil {
		return sqlerr.New(sqlerr.ObjectNotInPrerequisiteState, "the server is not in a cluster")
	}
	return c.skipMissing(statement.IfExists, c.Node.Remove(c.ctx(), id))
}
