package commands

import (
	"github.com/eddydb/eddy/engine/publications"
	"github.com/eddydb/eddy/engine/settings"
	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/sql/sqlerr"
)

// Publications returns those of the call's database, as its role has them.
func Publications(c *Call) *publications.Scope {
	return &publications.Scope{
		Cancel:        c.ctx(),
		Tx:            c.Tx.Tx,
		Database:      c.database(),
		Rights:        c.rights(),
		Settings:      c.Settings,
		Warn:          func(warning *sqlerr.Error) { c.Output.Notice(settings.Warning, warning) },
		Names:         c.PublicationNames,
		Scheduler:     c.Scheduler,
		Subscriptions: c.Subscriptions,
	}
}

func dropPublications(c *Call, statement *plan.DropPublications) error {
	c.Tx.AfterCommit = c.Logs.Maintain // as after DISABLE CDC
	scope := Publications(c)
	for _, name := range statement.Names {
		if err := c.skipMissing(statement.IfExists, scope.Drop(name)); err != nil {
			return err
		}
	}
	return nil
}
