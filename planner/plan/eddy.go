package plan

import (
	"github.com/eddydb/eddy/sql/parser"
	"github.com/eddydb/eddy/sql/schema"
)

// The expressions in Eddy's own statements are constants or parameters, and nil
// for a clause that was left out.

// Subscribe creates a subscription, to Query or else to the events of Tables. With
// Explain it only describes one, and with Copy it also streams it.
type Subscribe struct {
	Explain, Copy bool
	Query         *parser.Statement
	Plan          *Live
	Tables        []schema.TableRef
	After         *Expr

	Snapshot, Positions, Format, Numbers, Name, Group, TTL, Tick *Expr
}

// Target is a subscription's ID or a group's name.
type Target struct{ ID, Group *Expr }

// Fetch returns a subscription's diffs.
type Fetch struct {
	Target
	After, Limit, Wait *Expr
	// Form is left to the subscription only if ID is a constant.
	Form parser.FetchForm
}

// Unsubscribe drops a subscription or a group.
type Unsubscribe struct {
	Target
	IfExists bool
}

// SwitchCapture is ENABLE CDC or DISABLE CDC. Tables is nil for all.
type SwitchCapture struct {
	On                 bool
	Tables             []schema.TableRef
	Capacity, MaxBytes *Expr
}

// Backup yields a copy of all data.
type Backup struct{}

// DropNode takes a node out of the cluster.
type DropNode struct {
	ID       *Expr
	IfExists bool
}

// Schedule creates a task.
type Schedule struct {
	OrReplace  bool
	Name, Body *Expr
	Trigger    parser.Trigger
	Count      *Expr
	Unit       string
	Spec, Zone *Expr
	Tables     []schema.TableRef
}

// AlterSchedule pauses, resumes or runs a task.
type AlterSchedule struct {
	Name   *Expr
	Action parser.ScheduleAction
}

// Unschedule drops a task.
type Unschedule struct {
	Name     *Expr
	IfExists bool
}

func (*Subscribe) statement()     {}
func (*Fetch) statement()         {}
func (*Unsubscribe) statement()   {}
func (*SwitchCapture) statement() {}
func (*Backup) statement()        {}
func (*DropNode) statement()      {}
func (*Schedule) statement()      {}
func (*AlterSchedule) statement() {}
func (*Unschedule) statement()    {}
