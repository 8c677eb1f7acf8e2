package plan

import (
	"github.com/eddydb/eddy/sql/parser"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
	"github.com/eddydb/eddy/storage/lock"
)

// Plan is one statement, bound to one version of the catalog.
type Plan struct {
	Statement Statement
	// Tag is the command tag, without a count.
	Tag     string
	Catalog *schema.Catalog
	// Reads is what planning has read of Catalog. If it is nil, the plan holds in no other catalog.
	Reads *schema.Reads
	// Result is nil if the statement returns no rows.
	Result []ResultColumn
	// Copy and Cursor are set where the statement is wrapped in a COPY or a DECLARE.
	Copy   *Copy
	Cursor *Cursor
	// Elements is set for a CREATE SCHEMA with statements inside.
	Elements *SchemaElements
	// Departure is set for DROP ROLE and DROP OWNED.
	Departure *Departure
	// Columns is one more than the highest Column in the plan.
	Columns int

	Params []*types.Type
	// UsedParams holds the index of each parameter that the plan mentions.
	UsedParams map[int]bool
	Literals   []LiteralSlot
	// Pinned lists the statement's literals that the plan depends on. It serves
	// any statement of the same shape in which these have the same text.
	Pinned []int
	// Zone is set if the plan depends on the values that its literals have in that time zone.
	Zone string

	// Switches and Sizes are what the optimizer went by.
	Switches Switches
	Sizes    []TableSize

	// Locks and Names must be taken before the plan runs.
	Locks []TableLock
	Names []schema.Name
	// Needs must be met.
	Needs []Need
	// Notices and Warnings are sent when it runs.
	Notices, Warnings []*sqlerr.Error

	// SideEffects are the writes in WITH. Each comes after those that it reads.
	SideEffects []*CommonTable
	// Rules has an entry for each table that the statement may write.
	Rules []*Rules
	// Writes is set if a read-only transaction must refuse the statement.
	Writes bool
	// Standalone names a statement that cannot run inside a transaction block.
	Standalone string
	// Locking is the clause, after a space, by which a query locks rows.
	Locking string
	// Transient is set if the plan must not be kept: it only describes the statement,
	// or it holds values that depend on the session.
	Transient bool

	// Temporary is set if it creates something in the session's temporary schema.
	Temporary bool

	Bindings []schema.Binding
	// Meanings is set for a subscription's query.
	Meanings schema.Meanings
	// NamesTypes is set if any DDL may change the statement's meaning: it names a user's
	// type, or reads a built-in relation, whose rows depend on privileges.
	NamesTypes bool
	// Unrepeatable names something the statement uses whose value depends on more
	// than the data, the time and the settings that a subscription keeps.
	Unrepeatable string
}

// HoldsIn reports whether the statement would get the same plan in a catalog.
func (p *Plan) HoldsIn(catalog *schema.Catalog) bool {
	return catalog == p.Catalog || p.Reads != nil && p.Reads.HoldIn(catalog)
}

// ResultColumn describes a column of a result.
type ResultColumn struct {
	Name     string
	Type     *types.Type
	Modifier types.Modifier
	// Domain is the domain that Type is the base of, or 0.
	Domain    schema.ID
	Collation types.Collation
	// Table and Column are set if it is a table's column, unchanged.
	Table  schema.ID
	Column schema.ColumnID
}

// NewResultColumn describes a computed column.
func NewResultColumn(name string, t *types.Type) ResultColumn {
	return ResultColumn{Name: name, Type: t, Modifier: types.NoModifier}
}

// TableLock is a lock on a table.
type TableLock struct {
	Table schema.ID
	Mode  lock.Mode
}

// LiteralSlot is a constant that is read from its text each time the plan runs:
// so that one plan serves all statements of a shape, or because its value
// depends on the time or the time zone.
type LiteralSlot struct {
	// Source indexes the statement's literals. If it is -1, Text is used.
	Source   int
	Text     string
	Negated  bool
	Type     *types.Type
	Modifier types.Modifier // only for an interval, where it gives the unit
}

// Read returns the slot's value in a statement with the given literals.
func (s *LiteralSlot) Read(env *types.Env, literals []parser.Literal) (v types.Value, err error) {
	text, offset := s.Text, -1
	if s.Source >= 0 {
		text = literals[s.Source].Text
		offset = literals[s.Source].Offset
	}
	if s.Negated {
		text = "-" + text
	}
	if s.Type == types.Interval {
		v, err = types.ParseInterval(text, s.Modifier)
	} else {
		v, err = s.Type.Parse(env, text)
	}
	if err != nil {
		return v, sqlerr.From(err).At(offset)
	}
	return v, nil
}
