package parser

var scheduleUnits = []string{"second", "minute", "hour", "day"}

func parseSchedule(c *cursor) Tree {
	schedule := &Schedule{OrReplace: c.acceptPhrase("or", "replace")}
	schedule.Name = c.stringArg()
	switch {
	case c.accept("every"):
		schedule.Trigger, schedule.Count = Every, c.numberArg()
		schedule.Unit = c.unit(scheduleUnits)
	case c.acceptPhrase("once", "after"):
		schedule.Trigger = OnceAfter
		schedule.Count = c.numberArg()
		schedule.Unit = "second"
		if !c.tok.is("as") {
			schedule.Unit = c.unit(scheduleUnits)
		}
	case c.accept("cron"):
		schedule.Trigger, schedule.Spec = Cron, c.stringArg()
		if c.acceptPhrase("time", "zone") {
			schedule.Zone = c.stringArg()
		}
	default:
		c.expect("on", "change", "of")
		schedule.Trigger, schedule.Tables = OnChange, c.tables()
	}
	c.expect("as")
	schedule.Body = c.stringArg()
	return schedule
}

func parseAlterSchedule(c *cursor) Tree {
	alter := &AlterSchedule{Name: c.stringArg()}
	switch {
	case c.accept("pause"):
		alter.Action = Pause
	case c.accept("resume"):
		alter.Action = Resume
	default:
		c.expect("run", "now")
		alter.Action = RunNow
	}
	return alter
}

func parseUnschedule(c *cursor) Tree {
	ifExists := c.acceptPhrase("if", "exists")
	return &Unschedule{Name: c.stringArg(), IfExists: ifExists}
}
