package plan

import (
	"slices"

	"github.com/eddydb/eddy/sql/schema"
)

// DDL is a statement that changes the catalog: a Define, or one that embeds a Define and does more after it.
type DDL interface {
	Statement
	Definition() *Define
}

// Define lists the tables and other objects that get new definitions. Objects
// are changed first, in order.
type Define struct {
	Objects []ObjectChange
	Changes []TableChange
	// Triggers are those of the tables that a TRUNCATE empties.
	Triggers []*Triggers
	// Idle holds the tables that the session must not be reading, and Verb what is done to them.
	Idle []*schema.Table
	Verb string
	// Standalone names a statement that cannot run inside a transaction block, such as CREATE INDEX CONCURRENTLY.
	Standalone string
	// Temporary is set if it creates something in the session's temporary schema.
	Temporary bool
}

// Definition implements DDL.
func (d *Define) Definition() *Define { return d }

// CreateSchema makes a schema, and then runs Elements in order: as its Owner, and with it first on the search path.
type CreateSchema struct {
	*Define
	Name     string
	Owner    schema.ID
	Elements []SchemaElement
}

// SchemaElement is SQL that starts at Offset in its CREATE SCHEMA.
type SchemaElement struct {
	SQL    string
	Offset int
}

// DropRoles drops roles, and then their subscriptions. They must have no tasks.
type DropRoles struct {
	*Define
	Roles []*schema.Role
}

// DropOwned drops what roles own in the current database, and then their subscriptions and tasks in it.
type DropOwned struct {
	*Define
	Roles []*schema.Role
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
	// ChangesRoot is set if the table, or one above it, is attached as a partition or detached.
	ChangesRoot bool
	// ChangesParents lists the tables that gain or lose this one's rows by INHERIT or NO INHERIT.
	ChangesParents []schema.ID
	// DetachedFrom lists the tables that lose this one's rows by DETACH PARTITION.
	DetachedFrom []schema.ID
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

// Unplanned stands for DDL that was only described. As in PostgreSQL, its names
// are not looked up until it runs.
type Unplanned struct{}

func (*Define) statement()    {}
func (*Unplanned) statement() {}

// RedefinedBy returns the old and the new definition of each table that a statement changes.
func RedefinedBy(p *Plan) (tables []*schema.Table) {
	ddl, ok := p.Statement.(DDL)
	if !ok {
		return nil
	}
	for _, change := range ddl.Definition().Changes {
		tables = append(tables, change.Old, change.New)
	}
	return slices.DeleteFunc(tables, func(t *schema.Table) bool { return t == nil })
}
