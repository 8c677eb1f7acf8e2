package planner

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/sql/copyformat"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
)

func (b *binder) copy(stmt *pg.CopyStmt) (statement plan.Statement, err error) {
	if stmt.Filename != "" || stmt.IsProgram {
		return nil, sqlerr.Unsupported("COPY with a file or program on the server").WithHint("Use STDIN or STDOUT, as psql's \\copy does.")
	}
	switch {
	case stmt.IsFrom:
		statement, err = b.copyIn(stmt)
	case stmt.Query != nil:
		statement, err = b.statement(stmt.Query)
		if err == nil && b.plan.Result == nil {
			err = sqlerr.New(sqlerr.FeatureNotSupported, "COPY query must have a RETURNING clause")
		}
	default:
		statement, err = b.copyOut(stmt)
	}
	if err == nil && !stmt.IsFrom {
		columns, _ := each(b.plan.Result, func(c plan.ResultColumn) (copyformat.Column, error) {
			return copyformat.Column{Name: c.Name, Type: c.Type}, nil
		})
		b.plan.Copy = &plan.Copy{}
		b.plan.Copy.Format, err = copyFormat(stmt, columns)
	}
	b.plan.Tag = "COPY"
	b.plan.Result = nil
	return statement, err
}

// copyTargets returns the listed columns of a table, or all that are not generated.
func copyTargets(scan *plan.Scan, names []string) (insertTargets, error) {
	table := scan.Table
	targets := insertTargets{table: table}
	for i, column := range table.Columns {
		if len(names) == 0 && column.Generated == nil {
			targets.add(i, part{column: &table.Columns[i]})
		}
	}
	for _, name := range names {
		switch ordinal := table.OrdinalOf(name); {
		case ordinal < 0:
			return targets, noSuchColumn(table, name)
		case table.Columns[ordinal].Generated != nil:
			return targets, sqlerr.New(sqlerr.InvalidColumnReference, "column \"%s\" is a generated column", name).
				WithDetail("Generated columns cannot be used in COPY.")
		case slices.Contains(targets.ordinals, ordinal):
			return targets, duplicateColumn(name)
		default:
			targets.add(ordinal, part{column: &table.Columns[ordinal]})
		}
	}
	return targets, nil
}

func (b *binder) copyOut(stmt *pg.CopyStmt) (plan.Statement, error) {
	from, err := b.namedRelation(stmt.Relation)
	if err != nil {
		return nil, sqlerr.From(err).Unplaced()
	}
	scan, isTable := from.node.(*plan.Scan)
	if !isTable || b.namesView(stmt.Relation) {
		return nil, sqlerr.New(sqlerr.WrongObjectType, "cannot copy from view \"%s\"", stmt.Relation.Relname).WithHint("Try the COPY (SELECT ...) TO variant.")
	}
	targets, err := copyTargets(scan, words(stmt.Attlist))
	outputs, _ := each(targets.ordinals, func(ordinal int) (output, error) { return from.columns[ordinal], nil })
	b.plan.Result = b.describe(outputs)
	return &plan.Query{Root: scan, Output: exprsOf(outputs)}, err
}

func (b *binder) copyIn(stmt *pg.CopyStmt) (plan.Statement, error) {
	scan, s, err := b.writeTarget(stmt.Relation, copying)
	if err != nil {
		return nil, sqlerr.From(err).Unplaced()
	}
	targets, err := copyTargets(scan, words(stmt.Attlist))
	if err != nil {
		return nil, err
	}
	columns := make([]copyformat.Column, len(targets.ordinals))
	for i := range columns {
		column := targets.column(i)
		columns[i] = copyformat.Column{Name: column.Name, Type: column.Type.Type, Modifier: column.Modifier}
	}
	b.plan.Copy = &plan.Copy{Into: scan.Table.Name.Name}
	b.plan.Copy.Format, err = copyFormat(stmt, columns)
	if err != nil {
		return nil, err
	}
	input, values, err := b.copiedValues(targets, b.plan.Copy.Format.Default != nil)
	if err != nil {
		return nil, err
	}
	insert := &plan.Insert{Table: scan.Table, Source: input}
	insert.Row, err = b.withDefaults(targets, values)
	if err != nil || stmt.WhereClause == nil {
		return insert, err
	}
	where, err := b.condition(s.in(copyWhereClause), stmt.WhereClause, "WHERE")
	insert.Source, insert.Row = filtered(&plan.Project{Input: input, Columns: scan.Columns, Exprs: insert.Row}, where), exprsOf(s.columns)
	return insert, err
}

const copyWhereClause = "COPY FROM WHERE conditions"

// copiedValues returns the node for a copyformat.Reader's rows, and each target's value in one.
func (b *binder) copiedValues(targets insertTargets, mayDefault bool) (plan.Node, []*plan.Expr, error) {
	var read, isDefault, values []*plan.Expr
	for i := range targets.ordinals {
		column := targets.column(i)
		ref := b.newColumn(column.Type.Type, column.Modifier, origin{})
		ref.Collation.Name = column.Collation
		read = append(read, ref)
		isDefault = append(isDefault, b.newColumn(types.Bool, types.NoModifier, origin{}))
		value, err := b.assigned(read[i], column, "expression")
		if err == nil && mayDefault {
			value = plan.NewExpr(plan.Case, column.Type.Type, isDefault[i], nil, value)
			value.Args[1], err = b.defaultOf(column)
		}
		if err != nil {
			return nil, nil, err
		}
		values = append(values, value)
	}
	return &plan.Input{Columns: columnsOf(slices.Concat(read, isDefault))}, values, nil
}
