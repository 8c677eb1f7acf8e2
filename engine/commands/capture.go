package commands

import (
	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/subscriptions/changelog"
)

// switchCapture carries out ENABLE CDC and DISABLE CDC.
func switchCapture(c *Call, statement *plan.SwitchCapture) error {
	if err := checkMaySwitchCapture(c, statement); err != nil {
		return err
	}
	a := &arguments{call: c}
	change := changelog.Toggle{Database: c.database(), On: statement.On, Tables: statement.Tables, Capacity: -1, MaxBytes: -1}
	if statement.Capacity != nil {
		change.Capacity = a.atLeast("capacity", statement.Capacity, 1, 0)
	}
	if statement.MaxBytes != nil {
		change.MaxBytes = a.atLeast("max_bytes", statement.MaxBytes, 1, 0)
	}
	if a.err != nil {
		return a.err
	}
	c.Tx.AfterCommit = c.Logs.Maintain
	return change.Apply(c.ctx(), c.Tx.Tx)
}

// checkMaySwitchCapture leaves a table's capture to its owner, and the log as a whole to the database's.
func checkMaySwitchCapture(c *Call, statement *plan.SwitchCapture) error {
	rights := c.rights()
	database := rights.Catalog.Object(c.database())
	enabled := rights.Catalog.Enabled(c.database())
	narrowsAll := !statement.On && enabled != nil && enabled.All
	concernsWholeLog := statement.Tables == nil || statement.Capacity != nil || statement.MaxBytes != nil || narrowsAll
	if concernsWholeLog || rights.Owns(database) {
		return rights.RequireOwner(database)
	}
	for _, table := range statement.Tables {
		if err := rights.RequireOwner(c.Program.Catalog.Object(table.ID)); err != nil {
			return err
		}
	}
	return nil
}
