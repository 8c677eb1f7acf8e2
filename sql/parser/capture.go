package parser

// SwitchCapture is ENABLE CDC or DISABLE CDC.
type SwitchCapture struct {
	On bool
	// Tables is nil for all.
	Tables  []Name
	Options []Option
}

func (*SwitchCapture) tree() {}

func parseSwitchCapture(on bool) func(*cursor) Tree {
	return func(c *cursor) Tree {
		statement := &SwitchCapture{On: on}
		if c.accept("on") {
			statement.Tables = c.tables()
		}
		if on && c.accept("with") {
			statement.Options = c.options()
		}
		return statement
	}
}
