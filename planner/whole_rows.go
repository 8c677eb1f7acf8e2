package planner

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/sql/functions"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
)

// columnOrRow binds a name that is a column's or, failing that, a relation's.
func (b *binder) columnOrRow(s *scope, ref *pg.ColumnRef) (*plan.Expr, error) {
	parts := words(ref.Fields)
	if isStar(ref) && s.clause != defaultClause {
		r, err := s.qualifier(parts[:len(parts)-1])
		if err != nil {
			return nil, err
		}
		return b.wholeRow(r, ref.Location)
	}
	e, err := s.column(ref)
	if !sqlerr.Is(err, sqlerr.UndefinedColumn) {
		return e, err
	}
	r, missing := s.qualifier(parts[:max(1, len(parts)-1)])
	if missing != nil {
		return nil, err
	}
	if len(parts) == 1 {
		return b.wholeRow(r, ref.Location)
	}
	if row, incomplete := b.wholeRow(r, ref.Location); incomplete == nil {
		return b.fieldAsCall(s, row, parts[len(parts)-1], err)
	}
	return e, err
}

func (b *binder) wholeRow(r *relation, location int32) (*plan.Expr, error) {
	fields := r.columns
	if r.named != nil {
		fields = r.fields
	}
	columns, err := each(fields, func(column output) (output, error) {
		e, err := column.at(location)
		return output{column.name, e}, err
	})
	if err != nil {
		return nil, err
	}
	if r.scalar {
		return columns[0].expr, nil
	}
	row, err := recordOf(columns)
	if err == nil && r.named != nil {
		row = callOf(functions.RecordConstructor(schema.RowTypeWith(r.named, row.Type.Fields)), row.Args...)
	}
	if err != nil {
		return nil, err
	}
	return b.unlessAbsent(r, row), nil
}

// unlessAbsent returns e, but NULL where an outer join found no row of r.
func (b *binder) unlessAbsent(r *relation, e *plan.Expr) *plan.Expr {
	if r.optional == nil {
		return e
	}
	absent := plan.NewExpr(plan.IsNull, types.Bool, b.presence(r))
	return plan.NewExpr(plan.Case, e.Type, absent, plan.NewConst(e.Type, types.Null), e)
}

// presence returns a column that is NULL only where an outer join found no row of r.
func (b *binder) presence(r *relation) *plan.Expr {
	if scan, ok := r.node.(*plan.Scan); ok {
		if i := slices.IndexFunc(scan.Table.Columns, func(c schema.Column) bool { return c.NotNull }); i >= 0 {
			return scanned(scan, i)
		}
	}
	if r.present == nil {
		p := b.projection(*r.optional)
		r.present = p.column(plan.NewConst(types.Bool, types.NewBool(true)))
		*r.optional = p.finish()
	}
	return r.present
}

// scanned refers to a column of a scan by its ordinal.
func scanned(scan *plan.Scan, ordinal int) *plan.Expr {
	column := &scan.Table.Columns[ordinal]
	ref := plan.NewExpr(plan.ColumnRef, column.Type.Type)
	ref.Column = scan.Columns[ordinal]
	ref.Modifier = column.Modifier
	ref.Collation.Name = column.Collation
	return ref
}

// markOptional notes, of the relations under an outer join, on which input they may be missing.
func markOptional(join *plan.Join, left, right source) {
	for _, side := range []source{left, right} {
		input := &join.Right
		if side.node == join.Left {
			input = &join.Left
		}
		for _, r := range side.relations {
			if r.optional == nil && (join.Kind == plan.FullJoin || join.Kind == plan.LeftJoin && input == &join.Right) {
				r.optional = input
			}
		}
	}
}
