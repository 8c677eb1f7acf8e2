package expr

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/eddydb/eddy/planner/bind/build"
	"github.com/eddydb/eddy/planner/bind/scope"
	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/planner/syntax"
	"github.com/eddydb/eddy/sql/functions"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
)

// columnOrRow binds a name that is a column's or, failing that, a relation's.
func (b *Binder) columnOrRow(s *scope.Scope, ref *pg.ColumnRef) (*plan.Expr, error) {
	parts := syntax.Words(ref.Fields)
	if syntax.IsStar(ref) && s.Clause != scope.DefaultClause {
		r, err := s.Qualifier(parts[:len(parts)-1])
		if err != nil {
			return nil, err
		}
		return b.wholeRow(r, ref.Location)
	}
	e, err := s.Column(ref)
	if !sqlerr.Is(err, sqlerr.UndefinedColumn) {
		return e, err
	}
	r, missing := s.Qualifier(parts[:max(1, len(parts)-1)])
	if missing != nil {
		return nil, err
	}
	if len(parts) == 1 {
		return b.wholeRow(r, ref.Location)
	}
	if row, incomplete := b.wholeRow(r, ref.Location); incomplete == nil {
		return b.Calls.fieldAsCall(s, row, ref.Fields[len(parts)-1], err)
	}
	return e, err
}

func (b *Binder) wholeRow(r *scope.Relation, location int32) (*plan.Expr, error) {
	fields := r.Columns
	if r.RowTypeOwner != nil {
		fields = r.Fields
	}
	columns, err := syntax.Each(fields, func(column scope.Output) (scope.Output, error) {
		e, err := column.At(location)
		return scope.Output{Name: column.Name, Expr: e}, err
	})
	if err != nil {
		return nil, err
	}
	if r.Scalar {
		return columns[0].Expr, nil
	}
	row, err := RecordOf(columns)
	if err == nil && r.RowTypeOwner != nil {
		row = build.Call(functions.RecordConstructor(schema.RowTypeWith(r.RowTypeOwner, row.Type.Fields)), row.Args...)
	}
	if err != nil {
		return nil, err
	}
	return b.NullIfAbsent(r, row), nil
}

// NullIfAbsent returns e, but NULL where an outer join found no row of r.
func (b *Binder) NullIfAbsent(r *scope.Relation, e *plan.Expr) *plan.Expr {
	if r.NullableInput == nil {
		return e
	}
	absent := plan.NewExpr(plan.IsNull, types.Bool, b.presence(r))
	return plan.NewExpr(plan.Case, e.Type, absent, plan.NewConst(e.Type, types.Null), e)
}

// presence returns a column that is NULL only where an outer join found no row of r.
func (b *Binder) presence(r *scope.Relation) *plan.Expr {
	if scan, ok := r.Node.(*plan.Scan); ok {
		if i := slices.IndexFunc(scan.Columns, scan.NeverNull); i >= 0 {
			return build.ScanColumn(scan, i)
		}
	}
	if r.PresenceColumn == nil {
		p := b.NewProjection(*r.NullableInput)
		r.PresenceColumn = p.Column(plan.NewConst(types.Bool, types.NewBool(true)))
		*r.NullableInput = p.Finish()
	}
	return r.PresenceColumn
}
