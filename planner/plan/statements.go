package plan

import (
	"github.com/eddydb/eddy/sql/parser"
	"github.com/eddydb/eddy/sql/schema"
)

// Statement is one of the types in this file.
type Statement interface{ statement() }

// Query returns Output for each row of Root.
type Query struct {
	Root   Node
	Output []*Expr
}

// Insert adds Row, which has one expression a column, for each row of Source.
type Insert struct {
	Table      *schema.Table
	Source     Node
	Row        []*Expr
	OnConflict *OnConflict // may be nil
	Returning
}

// OnConflict says what an Insert does with a row whose key is taken in one of Arbiters,
// which are positions of indexes. If Set is nil, that is nothing.
type OnConflict struct {
	// Arbiters are the positions of the indexes in which a conflict counts. If they depend on
	// the values of parameters, Target is set instead, and each run works them out.
	Arbiters []int
	Target   *ConflictTarget
	// Existing and Excluded hold the row that is there and the one that was to be inserted.
	Existing, Excluded []Column
	Set, Where         []*Expr
	// Updated holds whether the row that was written was there already.
	Updated Column
}

// Merge applies the first of Whens that fits to each row of Rows, whose Input is a
// left join to its Target.
type Merge struct {
	Rows  *Lock
	Whens []MergeWhen
}

// MergeWhen inserts Set if it is not Matched. Otherwise it updates by Set or, if that is nil, deletes.
type MergeWhen struct {
	Matched, Skip  bool
	Condition, Set []*Expr
}

// SetConstraints is SET CONSTRAINTS. Names is nil for ALL.
type SetConstraints struct {
	Names    []string
	Deferred bool
}

// Update changes Rows. Set has one entry a column: nil keeps it.
type Update struct {
	Rows *Lock
	Set  []*Expr
	Returning
}

// Delete removes Rows.
type Delete struct {
	Rows *Lock
	Returning
}

// Returning computes Output with the row written or deleted in Columns.
type Returning struct {
	Columns []Column
	Output  []*Expr
	// Checks must hold of that row.
	Checks []ViewCheck
}

// ViewCheck is a view's WITH CHECK OPTION.
type ViewCheck struct {
	View       string
	Table      *schema.Table
	Conditions []*Expr
}

// Define is any DDL: the tables and other objects that get new definitions. Objects
// are changed first, in order.
type Define struct {
	Objects []ObjectChange
	Changes []TableChange
	// Idle holds the tables that the session must not be reading, and Verb what is done to them.
	Idle []*schema.Table
	Verb string
}

// ObjectChange replaces Old, which is not a table, with New; either may be nil. New
// gets the IDs that it lacks when the plan runs.
type ObjectChange struct {
	Old, New schema.Object
	// Adjusts is set if those who use the object need not be waited for. It may then be a table.
	Adjusts bool
}

// TableChange replaces the definition Old with New; either may be nil. The table
// and the indexes of New that have no ID yet get one and are built.
type TableChange struct {
	Old, New *schema.Table
	// ReservedID is the ID that a new table must get, if its own definition names it.
	ReservedID schema.ID
	// Rules are those of New, without the checks that existing rows need not pass.
	Rules *Rules
	// Rows reads the old table. If it is nil, the new one starts empty.
	Rows *Scan
	// Source, if not nil, is a query whose rows fill a new table.
	Source Statement
	// Fill gives the value, in existing rows, of each added or converted column.
	// Unless the primary index is rebuilt, these are constants.
	Fill map[schema.ColumnID]*Expr
	// Verify is evaluated for each existing row, for the errors that it may raise.
	Verify []*Expr
	// Repair, if not nil, is what must hold of Old before its Violated indexes are built as unique ones.
	Repair *Repair
	// Serials are the sequences to make for new columns.
	Serials map[schema.ColumnID]schema.Sequence
	// RestartSerials resets the sequences of existing columns.
	RestartSerials bool
	// Concurrent is set if others may write meanwhile. The change then adds no rule that they do not keep already.
	Concurrent bool
}

// Repair lists, by position, indexes that must have no duplicates left. Rules are their table's.
type Repair struct {
	Rules   *Rules
	Indexes []int
}

// NewSerial stands, in a column's DefaultUses, for its entry in Serials, which has no ID yet.
const NewSerial schema.ID = 0

// Explain shows a statement's plan. With Analyze it also runs it.
type Explain struct {
	Statement                      Statement
	Analyze, Timing, Summary, JSON bool
}

// Unplanned stands for DDL that was only described. As in PostgreSQL, its names
// are not looked up until it runs.
type Unplanned struct{}

// Control is a statement that starts, ends or rewinds a transaction.
type Control struct {
	Action    ControlAction
	Savepoint string
	Modes     []Assignment // of Begin
	Chain     bool
}

// ControlAction is the kind of a Control.
type ControlAction uint8

// The actions.
const (
	Begin ControlAction = iota
	Commit
	Rollback
	Savepoint
	Release
	RollbackTo
)

// Set changes settings.
type Set struct {
	Assignments []Assignment
	Local       bool
	// Transaction marks SET TRANSACTION.
	Transaction bool
}

// Assignment gives a setting a list of values. None resets it, and an empty
// Name resets all.
type Assignment struct {
	Name   string
	Values []string
}

// Show returns a setting, or all if Name is empty.
type Show struct{ Name string }

// Deallocate drops a prepared statement, or all if Name is empty.
type Deallocate struct{ Name string }

// DiscardAll resets a session.
type DiscardAll struct{}

// The expressions in Eddy's own statements are constants or parameters, and nil
// for a clause that was left out.

// Subscribe creates a subscription, to Query or else to the events of Tables. With
// Explain it only describes one, and with Copy it also streams it.
type Subscribe struct {
	Explain, Copy bool
	Query         *parser.Statement
	Plan          *Plan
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

func (*Query) statement()          {}
func (*Insert) statement()         {}
func (*Update) statement()         {}
func (*Delete) statement()         {}
func (*Merge) statement()          {}
func (*SetConstraints) statement() {}
func (*Define) statement()         {}
func (*Explain) statement()        {}
func (*Unplanned) statement()      {}
func (*Control) statement()        {}
func (*Set) statement()            {}
func (*Show) statement()           {}
func (*Deallocate) statement()     {}
func (*DiscardAll) statement()     {}
func (*Subscribe) statement()      {}
func (*Fetch) statement()          {}
func (*Unsubscribe) statement()    {}
func (*SwitchCapture) statement()  {}
func (*Backup) statement()         {}
func (*DropNode) statement()       {}
func (*Schedule) statement()       {}
func (*AlterSchedule) statement()  {}
func (*Unschedule) statement()     {}
