package plpgsql

import (
	"github.com/eddydb/eddy/sql/parser"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/sqlerr"
)

// Function is a parsed body.
type Function struct {
	// Body is the outermost block.
	Body Statement
	// Variables are in order of Slot. The routine's parameters come first.
	Variables []*Variable
	// Outputs are the parameters that make up the result.
	Outputs []*Variable
	Found   *Variable
	// Trigger is the slot of the first of TriggerVariables, in a trigger's function.
	Trigger int
	// Part holds the value of an Assign to a Path.
	Part *Variable
	// Options are those given to Parse, as the body's directives have changed them.
	Options
	// Queries is one more than the highest ID of any SQL, and Depth the deepest nesting of statements.
	Queries, Depth int
	Warnings       []*sqlerr.Error
}

// Variable is a variable or a parameter.
type Variable struct {
	Name       string
	Slot, Line int
	// ValueType has a placeholder, such as record, if the variable takes the type of each value that it is given.
	schema.ValueType
	Constant, NotNull bool
	// Default and Cursor may be nil.
	Default *SQL
	Cursor  *Cursor
}

// Cursor is the query to which a cursor variable is bound.
type Cursor struct {
	Query      *SQL
	Parameters []*Variable
	Scrolling
}

// Scrolling is what has been said of a cursor: SCROLL, NO SCROLL or neither.
type Scrolling struct{ Scroll, NoScroll bool }

// SQL is a statement or an expression in a body.
type SQL struct {
	ID     int
	Parsed *parser.Statement
	Kind   SQLKind
	// Text is what messages show. The text of Parsed starts at Offset in it.
	Text   string
	Offset int
	Names  Names
}

// SQLKind names a kind of SQL, as an error's context does.
type SQLKind string

// The kinds.
const (
	KindStatement  SQLKind = "SQL statement"
	KindExpression SQLKind = "SQL expression"
	KindAssignment SQLKind = "PL/pgSQL assignment"
)

// Query is a statement that is written in the body or, after EXECUTE, computed.
type Query struct {
	// SQL is an expression that gives the text if Dynamic is set.
	*SQL
	Dynamic bool
	Using   []*SQL
}

// Target is a variable, or one of its fields, that is given a value.
type Target struct {
	*Variable
	Field string
}

// Into is where a statement's one row goes. Targets is nil if there is no INTO.
type Into struct {
	Targets []Target
	Strict  bool
}

// Statement is one statement with its place.
type Statement struct {
	Line int
	// Name is how an error's context calls it.
	Name   string
	Action Action
}

// Action is what a statement does. Each kind has a type of its own.
type Action interface{ action() }

// Block is DECLARE ... BEGIN ... EXCEPTION ... END.
type Block struct {
	Scope     *Scope
	Variables []*Variable
	Body      []Statement
	// Handlers see the error in State and Message, which are SQLSTATE and SQLERRM.
	Handlers       []Handler
	State, Message *Variable
}

// Handler is one WHEN of an EXCEPTION section.
type Handler struct {
	Conditions []sqlerr.Code
	Body       []Statement
}

// Assign gives a variable, or a part of it, a value.
type Assign struct {
	Target
	// Path is the whole target, if that goes on past Field. Its first Names parts name the variable.
	Path  *SQL
	Names int
	// Index is set too if the path is one subscript of the variable.
	Index *SQL
	Value *SQL
}

// Branch is a condition, and what runs if it holds.
type Branch struct {
	Condition *SQL
	Body      []Statement
}

// If is IF with its ELSIF and ELSE.
type If struct {
	Branches []Branch
	Else     []Statement
}

// Case is CASE. If it has a Subject, the conditions find its value in Variable.
type Case struct {
	If
	HasElse  bool
	Subject  *SQL
	Variable *Variable
}

// Loop is what all loops have.
type Loop struct {
	Scope *Scope
	Body  []Statement
}

// While is WHILE or, without a Condition, LOOP.
type While struct {
	Loop
	Condition *SQL
}

// ForRange is FOR over integers. Step may be nil.
type ForRange struct {
	Loop
	Variable       *Variable
	From, To, Step *SQL
	Reverse        bool
}

// ForQuery is FOR over the rows of a query.
type ForQuery struct {
	Loop
	Targets []Target
	Query   Query
	// MayCommit is set if the body has a statement that can end the transaction.
	MayCommit bool
}

// ForCursor is FOR over a bound cursor.
type ForCursor struct {
	Loop
	Record *Variable
	Open   Open
}

// Foreach is FOREACH. Slice is the number of dimensions that each step takes.
type Foreach struct {
	Loop
	Targets []Target
	Slice   int
	Array   *SQL
}

// Exit is EXIT or CONTINUE. Condition may be nil.
type Exit struct {
	Scope     *Scope
	Continue  bool
	Condition *SQL
}

// Return is RETURN or RETURN NEXT. Value is nil if the outputs are meant, or nothing. Variable is set if that is all of it.
type Return struct {
	Next     bool
	Value    *SQL
	Variable *Variable
}

// ReturnQuery is RETURN QUERY.
type ReturnQuery struct{ Query }

// Level is the severity of a RAISE, as it is written.
type Level string

// Exception is the level that fails the statement.
const Exception Level = "exception"

// Raise is RAISE. Without anything else, it raises again the error that is being handled.
type Raise struct {
	Level Level
	// Condition is a name or a SQLSTATE.
	Condition string
	// Format is cut at each %, so it has one more entry than Arguments, or none.
	Format    []string
	Arguments []*SQL
	Options   []RaiseOption
}

// RaiseOption is one entry of USING. Its Name is in upper case.
type RaiseOption struct {
	Name  string
	Value *SQL
}

// Assert is ASSERT. Message may be nil.
type Assert struct{ Condition, Message *SQL }

// Run is a statement of SQL, or EXECUTE.
type Run struct {
	Query
	Into
}

// Perform is PERFORM.
type Perform struct{ *SQL }

// Call is CALL or DO.
type Call struct{ *SQL }

// Diagnostics is GET DIAGNOSTICS. Items has a name, in upper case, for each of Targets.
type Diagnostics struct {
	Stacked bool
	Targets []Target
	Items   []string
}

// Open is OPEN. A bound cursor has Arguments, in the order of its parameters, and any other a Query.
type Open struct {
	Variable  *Variable
	Arguments []*SQL
	Query     Query
	Scrolling
}

// Direction is what a move of a cursor counts from.
type Direction uint8

// The directions.
const (
	Forward Direction = iota
	Backward
	Absolute
	Relative
)

// Fetch is FETCH or, without Targets, MOVE. It goes by CountSQL if that is set, and otherwise by Count.
type Fetch struct {
	Variable  *Variable
	Direction Direction
	Count     int64
	CountSQL  *SQL
	Targets   []Target
}

// Close is CLOSE.
type Close struct{ Variable *Variable }

// EndTransaction is COMMIT or ROLLBACK.
type EndTransaction struct{ Commit, Chain bool }

func (*Block) action()          {}
func (*Assign) action()         {}
func (*If) action()             {}
func (*Case) action()           {}
func (*While) action()          {}
func (*ForRange) action()       {}
func (*ForQuery) action()       {}
func (*ForCursor) action()      {}
func (*Foreach) action()        {}
func (*Exit) action()           {}
func (*Return) action()         {}
func (*ReturnQuery) action()    {}
func (*Raise) action()          {}
func (*Assert) action()         {}
func (*Run) action()            {}
func (*Perform) action()        {}
func (*Call) action()           {}
func (*Diagnostics) action()    {}
func (*Open) action()           {}
func (*Fetch) action()          {}
func (*Close) action()          {}
func (*EndTransaction) action() {}
