package deparse

import (
	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/sql/functions"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/types"
)

// Facts is what the parts of a tree mean.
type Facts struct {
	// Env is that in which its literals are read.
	Env *types.Env
	// Functions and Operators have the users' casts and operators that it sees.
	Functions *functions.Registry
	Operators functions.OperatorScope

	Exprs      map[*pg.Node]*plan.Expr
	Types      map[*pg.TypeName]Type
	Collations map[*pg.CollateClause]types.Collation
	// Calls has those of stored routines, by the last part of the name.
	Calls map[*pg.Node]Call
	// Columns has one entry for a name, and all that a * in a list stands for.
	Columns map[*pg.ColumnRef][]Column
	// Fields has those that a (record).* stands for.
	Fields map[*pg.Node][]string
	// Sources has each item of FROM that has a name.
	Sources map[*pg.Node]*Source
	// Targets has the relation of each write.
	Targets map[*pg.RangeVar]*Source
	// Merged has the columns that a USING or NATURAL join equates.
	Merged  map[*pg.JoinExpr][]string
	Outputs map[*pg.SelectStmt][]Output
	// Terms has the position of the output that an item of ORDER BY, GROUP BY or DISTINCT ON names.
	Terms map[*pg.Node]int
}

// NewFacts returns empty Facts.
func NewFacts() *Facts {
	return &Facts{
		Functions:  functions.Builtin(),
		Exprs:      map[*pg.Node]*plan.Expr{},
		Types:      map[*pg.TypeName]Type{},
		Collations: map[*pg.CollateClause]types.Collation{},
		Calls:      map[*pg.Node]Call{},
		Columns:    map[*pg.ColumnRef][]Column{},
		Fields:     map[*pg.Node][]string{},
		Sources:    map[*pg.Node]*Source{},
		Targets:    map[*pg.RangeVar]*Source{},
		Merged:     map[*pg.JoinExpr][]string{},
		Outputs:    map[*pg.SelectStmt][]Output{},
		Terms:      map[*pg.Node]int{},
	}
}

// Type is a type with its modifier, or the base of a Domain. The zero Type is one that is not known.
type Type struct {
	*types.Type
	Modifier types.Modifier
	Domain   schema.ID
}

func plain(t *types.Type) Type { return Type{Type: t, Modifier: types.NoModifier} }

// Call is a call of a stored routine. Types has that of each parameter, with its placeholder resolved.
type Call struct {
	*functions.Match
	Types []*types.Type
}

// Source is a relation in a query.
type Source struct {
	// Object is nil unless it is a table, a view or a sequence.
	Object schema.Object
	// Name is that by which the text knows it.
	Name string
	// Known and Current are its columns' names in the text and in the catalog.
	Known, Current []string
}

// Column is the column at an Ordinal of a Source or, if that is -1, its whole row or its
// system column of a Name. Without a Source it has just a Name.
type Column struct {
	Source  *Source
	Ordinal int
	Name    string
	// Input, unless it is 0, numbers the routine's input that the name means instead. Name is then that of its field, if any.
	Input int
}

// Output is a column of a query's result.
type Output struct {
	Name string
	Type *types.Type
}
