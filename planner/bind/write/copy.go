package write

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/eddydb/eddy/planner/bind/build"
	"github.com/eddydb/eddy/planner/bind/scope"
	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/planner/syntax"
	"github.com/eddydb/eddy/sql/copyformat"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
)

// CopyOrdinals returns the listed columns of a table, or all that are not generated.
func CopyOrdinals(table *schema.Table, names []string) (ordinals []int, _ error) {
	for i, column := range table.Columns {
		if len(names) == 0 && column.Generated == nil {
			ordinals = append(ordinals, i)
		}
	}
	for _, name := range names {
		ordinal := table.OrdinalOf(name)
		switch {
		case ordinal < 0:
			return nil, scope.NoSuchColumn(table, name)
		case table.Columns[ordinal].Generated != nil:
			return nil, sqlerr.New(sqlerr.InvalidColumnReference, "column \"%s\" is a generated column", name).
				WithDetail("Generated columns cannot be used in COPY.")
		case slices.Contains(ordinals, ordinal):
			return nil, scope.DuplicateColumn(name)
		}
		ordinals = append(ordinals, ordinal)
	}
	return ordinals, nil
}

// CopyFrom binds COPY FROM as an insert of the client's rows. formatFor reads the statement's options.
func (b *Binder) CopyFrom(stmt *pg.CopyStmt, formatFor func([]copyformat.Column) (*copyformat.Format, error)) (*plan.CopyFrom, error) {
	dest, err := b.writeTarget(stmt.Relation, copying)
	if err != nil {
		return nil, syntax.Unplaced(err)
	}
	table := dest.scan.Table
	ordinals, err := CopyOrdinals(table, syntax.Words(stmt.Attlist))
	if err != nil {
		return nil, err
	}
	if dest.access.policies != nil {
		return nil, sqlerr.New(sqlerr.FeatureNotSupported, "COPY FROM not supported with row-level security").
			WithHint("Use INSERT statements instead.")
	}
	dest.access.need(schema.Insert, ordinals...)
	targets := insertTargets{table: table}
	columns := make([]copyformat.Column, len(ordinals))
	for i, ordinal := range ordinals {
		column := &table.Columns[ordinal]
		targets.add(ordinal, part{column: column})
		columns[i] = copyformat.Column{Name: column.Name, Type: column.Type.Type, Modifier: column.Modifier}
	}
	format, err := formatFor(columns)
	if err != nil {
		return nil, err
	}
	input, values, err := b.copiedValues(targets, format.Default != nil)
	if err != nil {
		return nil, err
	}
	insert := &plan.Insert{Table: table, Source: input}
	insert.Row, err = b.withDefaults(targets, values)
	if err != nil {
		return nil, err
	}
	if stmt.WhereClause != nil {
		where, err := b.exprs.Condition(dest.scope.In(scope.CopyWhereClause), stmt.WhereClause, "WHERE")
		if err != nil {
			return nil, err
		}
		insert.Source = build.Filter(&plan.Project{Input: input, Columns: dest.scan.Columns, Exprs: insert.Row}, where)
		insert.Row = scope.ExprsOf(dest.scope.Columns)
	}
	return &plan.CopyFrom{Insert: b.WithEffects(dest.finish(insert)), Table: table.Name.Name, Format: format}, nil
}

// copiedValues returns the node for a copyformat.Reader's rows, and each target's value in one.
func (b *Binder) copiedValues(targets insertTargets, mayDefault bool) (plan.Node, []*plan.Expr, error) {
	var read, isDefault, values []*plan.Expr
	for i := range targets.ordinals {
		column := targets.column(i)
		ref := b.NewColumn(column.Type.Type, column.Modifier)
		ref.Collation.Name = column.Collation
		read = append(read, ref)
		isDefault = append(isDefault, b.NewColumn(types.Bool, types.NoModifier))
		value, err := b.coerce.Assign(read[i], column, "expression")
		if err == nil && mayDefault {
			value = plan.NewExpr(plan.Case, column.Type.Type, isDefault[i], nil, value)
			value.Args[1], err = b.stored.BindDefault(column)
		}
		if err != nil {
			return nil, nil, err
		}
		values = append(values, value)
	}
	return &plan.Input{Columns: build.ColumnsOf(slices.Concat(read, isDefault))}, values, nil
}
