package plan

import (
	"github.com/eddydb/eddy/sql/parser"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
	"github.com/eddydb/eddy/sql/types/datetime"
	"github.com/eddydb/eddy/storage/lock"
)

// Plan is one statement, bound to one version of the catalog. It holds what statements of every kind have.
// The rest is in the type of its Statement.
type Plan struct {
	Statement Statement
	// Tag is the command tag, without a count.
	Tag string
	// Result is nil if the statement returns no rows.
	Result []ResultColumn
	// Columns is one more than the highest Column in the plan.
	Columns int
	// ColumnTypes has the type of each Column.
	ColumnTypes []*types.Type
	// ColumnCollations has the collation under which each is grouped, or "" if ClaimColumn has given it none.
	ColumnCollations []types.Collation
	// RoutineCalls counts the places where it may run a stored routine. HiddenReads counts those of them
	// where that is not IMMUTABLE, and so may read any table.
	RoutineCalls, HiddenReads int

	Parameters
	Assumptions
	Requirements
	Messages
}

// Parameters are the values that differ between runs of a plan.
type Parameters struct {
	Params []*types.Type
	// UsedParams holds the index of each parameter that the plan mentions.
	UsedParams map[int]bool
	Literals   []LiteralSlot
}

// Assumptions are what a plan was made under. It can be used again while they hold.
type Assumptions struct {
	Catalog *schema.Catalog
	// Reads is what planning has read of Catalog. If it is nil, the plan holds in no other catalog.
	Reads *schema.Reads
	// NamesTypes is set if any DDL may change the statement's meaning: it names a user's
	// type, or reads a built-in relation, whose rows depend on privileges.
	NamesTypes bool
	// Bindings say what the name of each relation meant.
	Bindings []schema.Binding
	// Policies has an entry for each table with row security.
	Policies []PolicyChoice
	// Transitions are the transition tables that the statement could name.
	Transitions []Transition
	// Pinned lists the statement's literals that the plan depends on. It serves
	// any statement of the same shape in which these have the same text.
	Pinned []int
	// Zone is set if the plan depends on the values that its literals have in that time zone and those Styles.
	Zone   string
	Styles datetime.Styles
	// Switches and Sizes are what the optimizer went by.
	Switches Switches
	Sizes    []TableSize
	// Transient is set if the plan must not be kept: it only describes the statement,
	// or it holds values that depend on the session.
	Transient bool
}

// Requirements are what a session must hold and be allowed before a plan runs.
type Requirements struct {
	// Locks and Names are the objects and the names to lock.
	Locks []TableLock
	Names []schema.Name
	// Needs are the privileges that the role must have.
	Needs []Need
	// Writes is set if a read-only transaction must refuse the statement.
	Writes bool
}

// Messages are sent to the client when a plan runs.
type Messages struct {
	Notices, Warnings []*sqlerr.Error
}

// Live is the plan of a subscription's query. Its Statement is a Query.
type Live struct {
	*Plan
	// Meanings say what its names meant, other than those of relations.
	Meanings schema.Meanings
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
		v, err = types.ParseInterval(text, s.Modifier, env.Styles.Interval)
	} else {
		v, err = s.Type.Parse(env, text)
	}
	if err != nil {
		return v, sqlerr.From(err).At(offset)
	}
	return v, nil
}
