package parser

import pg "github.com/pganalyze/pg_query_go/v5"

// Tree is a parsed statement: PostgreSQL's or one of Eddy's own.
type Tree interface{ tree() }

// Standard is a statement in PostgreSQL's grammar. Its locations are byte
// offsets into the Statement's Text.
type Standard struct{ Node *pg.Node }

// ArgKind says how an Arg was written.
type ArgKind uint8

// The kinds of Arg.
const (
	ArgAbsent ArgKind = iota
	ArgNumber         // with its sign
	ArgString         // unquoted; also INTERVAL '...'
	ArgWord           // an identifier or keyword, as an option's value
	ArgParam
)

// Arg is a constant or parameter in one of Eddy's statements. The zero Arg
// stands for a clause that was left out.
type Arg struct {
	Kind   ArgKind
	Text   string
	Param  int // n of $n
	Offset int
	// Casts are those written around it, the innermost first.
	Casts []*pg.TypeName
}

// IsLiteral reports whether the value can be read off the text.
func (a Arg) IsLiteral() bool { return a.Kind != ArgParam && a.Casts == nil }

// Option is one "name [=] [value]" of a parenthesised list.
type Option struct {
	Name   string
	Value  Arg
	Offset int
}

// Name is a table's name, with Schema empty if it was left out.
type Name struct {
	Schema, Name string
	Offset       int
}

// Subscribe is SUBSCRIBE, perhaps inside EXPLAIN or COPY ... TO STDOUT.
type Subscribe struct {
	Explain, Copy bool
	Options       []Option
	// Query has an Offset relative to the enclosing statement.
	Query *Statement
	// Tables and After are those of SUBSCRIBE TO, which has no Query.
	Tables []Name
	After  Arg
}

// Target names a subscription or a group: exactly one is present.
type Target struct{ ID, Group Arg }

// FetchForm is the AS clause of a fetch.
type FetchForm uint8

// The forms of a fetch.
const (
	FormDefault FetchForm = iota
	FormDiffs
	FormPositions
	FormRows
	FormChanges
)

// FetchSubscription is FETCH SUBSCRIPTION.
type FetchSubscription struct {
	Target
	After, Limit, Wait Arg
	Form               FetchForm
}

// Unsubscribe is UNSUBSCRIBE.
type Unsubscribe struct {
	Target
	IfExists bool
}

// Trigger is the kind of a task's schedule.
type Trigger uint8

// The triggers.
const (
	Every Trigger = iota
	OnceAfter
	Cron
	OnChange
)

// Schedule is SCHEDULE.
type Schedule struct {
	OrReplace  bool
	Name, Body Arg
	Trigger    Trigger

	Count Arg    // Every and OnceAfter
	Unit  string // "second", "minute", "hour" or "day"

	Spec, Zone Arg    // Cron
	Tables     []Name // OnChange
}

// ScheduleAction is what ALTER SCHEDULE does.
type ScheduleAction uint8

// The actions.
const (
	Pause ScheduleAction = iota
	Resume
	RunNow
)

// AlterSchedule is ALTER SCHEDULE.
type AlterSchedule struct {
	Name   Arg
	Action ScheduleAction
}

// Unschedule is UNSCHEDULE.
type Unschedule struct {
	Name     Arg
	IfExists bool
}

func (*Standard) tree()          {}
func (*Subscribe) tree()         {}
func (*FetchSubscription) tree() {}
func (*Unsubscribe) tree()       {}
func (*Schedule) tree()          {}
func (*AlterSchedule) tree()     {}
func (*Unschedule) tree()        {}
