package parser

import "strings"

// CreateSink is CREATE SINK.
type CreateSink struct {
	Name     string
	Tables   []Name // nil for all
	Endpoint Arg
	Options  []Option
}

// AlterSink is ALTER SINK: SET if it has Options, and otherwise PAUSE or RESUME.
type AlterSink struct {
	Name    string
	Options []Option
	Pause   bool
}

// DropSink is DROP SINK.
type DropSink struct {
	Name     string
	IfExists bool
}

func (*CreateSink) tree() {}
func (*AlterSink) tree()  {}
func (*DropSink) tree()   {}

func parseCreateSink(c *cursor) Tree {
	create := &CreateSink{Name: c.label()}
	if c.accept("for") {
		create.Tables = c.tables()
	}
	c.expect("to")
	create.Endpoint = c.stringArg()
	if c.accept("with") {
		create.Options = c.options()
	}
	c.endWithoutQuoting()
	return create
}

func parseAlterSink(c *cursor) Tree {
	alter := &AlterSink{Name: c.label()}
	if c.accept("set") {
		alter.Options = c.options()
	} else if c.accept("pause") {
		alter.Pause = true
	} else {
		c.expect("resume")
	}
	c.endWithoutQuoting()
	return alter
}

func parseDropSink(c *cursor) Tree {
	ifExists := c.accept("if", "exists")
	return &DropSink{IfExists: ifExists, Name: c.label()}
}

// endWithoutQuoting ends a statement that may hold a secret. An error keeps its
// position, and loses the text that it was near.
func (c *cursor) endWithoutQuoting() {
	if !c.atEnd() {
		c.unexpected()
	}
	if c.err != nil {
		discreet := *c.err
		discreet.Message, _, _ = strings.Cut(discreet.Message, ` at or near "`)
		c.err = &discreet
	}
}
