package plan

import (
	"github.com/eddydb/eddy/sql/copyformat"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/types"
	"github.com/eddydb/eddy/storage/lock"
)

// CopyTo sends the result of Source, a query or a write, to the client in Format.
type CopyTo struct {
	Source Statement
	Format *copyformat.Format
}

// CopyFrom runs Insert, whose Input is the rows that the client sends in Format.
type CopyFrom struct {
	Insert Statement
	// Table is the name of the table, for messages.
	Table  string
	Format *copyformat.Format
}

// Input yields the rows that a client sends.
type Input struct{ Columns []Column }

// Parts implements Node.
func (n *Input) Parts() Parts { return Parts{Defines: n.Columns} }

// DeclareCursor opens a cursor over Query, which is a Modify if it locks rows.
type DeclareCursor struct {
	Cursor *Cursor
	Query  Statement
}

// Cursor describes a cursor.
type Cursor struct {
	Name                           string
	Columns                        []ResultColumn
	Scroll, NoScroll, Hold, Binary bool
	// Tables are those for WHERE CURRENT OF. The query yields a key of each after Columns.
	Tables []schema.ID
	// Locks is set if they are the ones that its locking clause applies to.
	Locks bool
}

// Origin is what a move of a cursor counts from.
type Origin uint8

// The origins. Only Stepwise returns the rows on the way.
const (
	Stepwise Origin = iota
	Absolute
	Relative
)

// FetchCursor is FETCH or MOVE. A negative Count goes backward.
type FetchCursor struct {
	Name   string
	Origin Origin
	Count  int64
	Move   bool
}

// CloseCursor closes a cursor, or all if Name is empty.
type CloseCursor struct{ Name string }

// Prepare is PREPARE. Its statement is SQL, which starts at Offset.
type Prepare struct {
	Name, SQL string
	Offset    int
	Params    []*types.Type
	// ParamDomains has the domain, or 0, that each of Params is the base of.
	ParamDomains []schema.ID
}

// Execute runs a prepared statement.
type Execute struct {
	Name string
	Args []*Expr
}

// LockTables takes the plan's Locks, without a snapshot.
type LockTables struct{ NoWait bool }

// Vacuum is VACUUM or ANALYZE, which lock each of Tables and have no other work.
type Vacuum struct {
	Tables     []*schema.Table
	Mode       lock.Mode
	SkipLocked bool
	// OnlyAnalyze is set for ANALYZE.
	OnlyAnalyze bool
}

func (*CopyTo) statement()        {}
func (*CopyFrom) statement()      {}
func (*DeclareCursor) statement() {}
func (*Vacuum) statement()        {}
func (*FetchCursor) statement()   {}
func (*CloseCursor) statement()   {}
func (*Prepare) statement()       {}
func (*Execute) statement()       {}
func (*LockTables) statement()    {}
