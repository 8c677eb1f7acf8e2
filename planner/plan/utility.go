package plan

import (
	"github.com/eddydb/eddy/sql/copyformat"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/types"
	"github.com/eddydb/eddy/storage/lock"
)

// Copy makes a plan a COPY. Its statement's result goes out in Format or, if Into names
// a table, the statement reads its Input in it.
type Copy struct {
	Format *copyformat.Format
	Into   string
}

// Input yields the rows that a client sends.
type Input struct{ Columns []Column }

// Parts implements Node.
func (n *Input) Parts() Parts { return Parts{Defines: n.Columns} }

// Cursor makes a plan a DECLARE, of its query.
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

// SchemaElements are statements to run in order, with a new Schema first on the search path.
type SchemaElements struct {
	Schema     string
	Owner      schema.ID
	Statements []SchemaElement
}

// SchemaElement is SQL that starts at Offset in its CREATE SCHEMA.
type SchemaElement struct {
	SQL    string
	Offset int
}

// LockTables takes the plan's Locks, without a snapshot.
type LockTables struct{ NoWait bool }

// Vacuum is VACUUM or ANALYZE, which lock each of Tables and have no other work.
type Vacuum struct {
	Tables     []*schema.Table
	Mode       lock.Mode
	SkipLocked bool
}

func (*Vacuum) statement()      {}
func (*FetchCursor) statement() {}
func (*CloseCursor) statement() {}
func (*Prepare) statement()     {}
func (*Execute) statement()     {}
func (*LockTables) statement()  {}
