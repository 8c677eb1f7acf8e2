package commands

import (
	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/scheduler"
	"github.com/eddydb/eddy/sql/parser"
)

const taskName = "the task's name"

func schedule(c *Call, statement *plan.Schedule) error {
	a := &arguments{call: c}
	d := scheduler.Definition{Name: a.name(taskName, statement.Name), OrReplace: statement.OrReplace}
	d.Job = scheduler.Job{
		Database:   c.database(),
		Owner:      c.Settings.Role,
		SQL:        a.text("the task's body", statement.Body),
		SearchPath: c.Settings.SearchPath,
		TimeZone:   c.Settings.Zone.String(),
		Style:      c.Settings.Style(),
	}
	if user := c.Identity.SessionUser.ID; user != d.Job.Owner {
		d.Job.SessionUser = user
	}
	var err error
	switch statement.Trigger {
	case parser.Every:
		d.Schedule, err = scheduler.Every(a.integer("EVERY", statement.Count, 0), statement.Unit)
	case parser.OnceAfter:
		d.Schedule, err = scheduler.OnceAfter(a.integer("ONCE AFTER", statement.Count, 0), statement.Unit)
	case parser.Cron:
		d.Schedule, err = scheduler.Cron(a.text("CRON", statement.Spec), a.name("TIME ZONE", statement.Zone))
	case parser.OnChange:
		d.Schedule = scheduler.OnChange(statement.Tables)
	}
	if a.err != nil {
		return a.err
	}
	if err != nil {
		return err
	}
	return c.Scheduler.Schedule(c.ctx(), c.Tx.Tx, c.rights(), d)
}

func alterSchedule(c *Call, statement *plan.AlterSchedule) error {
	a := &arguments{call: c}
	name := a.text(taskName, statement.Name)
	if a.err != nil {
		return a.err
	}
	return c.Scheduler.Alter(c.ctx(), c.Tx.Tx, c.rights(), c.database(), name, statement.Action)
}

func unschedule(c *Call, statement *plan.Unschedule) error {
	a := &arguments{call: c}
	name := a.text(taskName, statement.Name)
	if a.err != nil {
		return a.err
	}
	return c.skipMissing(statement.IfExists, c.Scheduler.Unschedule(c.ctx(), c.Tx.Tx, c.rights(), c.database(), name))
}
