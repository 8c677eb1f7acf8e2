package plan

import "github.com/eddydb/eddy/sql/schema"

// SinkOption is one "key = value" of a sink.
type SinkOption struct {
	Key   string
	Value *Expr
}

// CreateSink creates a sink. Its endpoint is among its Options.
type CreateSink struct {
	Name    string
	Tables  []schema.TableRef // nil for all
	Options []SinkOption
}

// AlterSink sets Options or, if there are none, pauses or resumes a sink.
type AlterSink struct {
	Name    string
	Options []SinkOption
	Pause   bool
}

// DropSink drops a sink.
type DropSink struct {
	Name     string
	IfExists bool
}

func (*CreateSink) statement() {}
func (*AlterSink) statement()  {}
func (*DropSink) statement()   {}
