package query

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/eddydb/eddy/planner/bind/scope"
	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/sql/functions"
	"github.com/eddydb/eddy/sql/schema"
)

// TransitionNamed returns the position of the transition table that a name means, or -1. Stored text sees none.
func (b *FromBinder) TransitionNamed(name *pg.RangeVar) int {
	if name.Schemaname != "" || b.names.InStoredText {
		return -1
	}
	return slices.IndexFunc(b.Transitions, func(table functions.TransitionTable) bool { return table.Name == name.Relname })
}

// transition binds a transition table. Reading one needs no privilege.
func (b *FromBinder) transition(position int, alias *pg.Alias) (Source, error) {
	table := b.Transitions[position]
	b.Unrepeatable = "the transition table " + table.Name
	scan := &plan.TransitionScan{Name: table.Name, Position: position}
	r := &scope.Relation{Name: table.Name, Unlockable: "a named tuplestore"}
	for _, column := range schema.ColumnsOf(b.Catalog.Object(schema.ID(table.RowType.OID))) {
		ref := b.NewColumn(column.Type.Type, column.Modifier)
		ref.Domain = column.Domain
		ref.Collation.Name = column.Collation
		scan.Columns = append(scan.Columns, ref.Column)
		r.Columns = append(r.Columns, scope.Output{Name: column.Name, Expr: ref})
	}
	return b.Alias(scan, r, alias)
}
