package routine

import (
	"slices"

	"github.com/eddydb/eddy/engine/spi"
	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
)

// sqlResult makes a SQL function's result of the rows of its last statement.
type sqlResult struct {
	routine *schema.Routine
	*spi.Target
	// checked is the type of the rows that were last found to fit. isWhole is set if their one column is the result,
	// and not its one field.
	checked *types.Type
	isWhole bool

	// planned is for the columns of a plan, and ofSimple is the row type of a simple expression.
	planned  spi.RowTypeCache
	ofSimple *types.Type
}

// checkPlan refuses a last statement, which may be nil, that cannot give the result.
func (r *sqlResult) checkPlan(c *spi.Call, p *plan.Plan) error {
	if p == nil || p.Result == nil {
		return r.check(c, nil)
	}
	switch p.Statement.(type) {
	case *plan.Query, *plan.Modify:
	default:
		return r.check(c, nil)
	}
	rowType, err := r.planned.Of(p.Result)
	if err != nil {
		return err
	}
	return r.check(c, rowType)
}

// check is checkPlan for the type of the rows, which is nil if there are none.
func (r *sqlResult) check(c *spi.Call, rowType *types.Type) error {
	switch {
	case r.Type == types.Void:
		return nil
	case rowType == nil:
		return r.mismatch(c, "Function's final statement must be SELECT or INSERT/UPDATE/DELETE RETURNING.")
	case rowType == r.checked:
		return nil
	}
	columns := rowType.Fields
	isScalar := !r.Type.IsRecord() && r.Type != types.AnyRecord
	r.checked = nil
	r.isWhole = isScalar || len(columns) == 1 && r.takesWhole(c, columns[0].Type.Type)
	switch {
	case isScalar && len(columns) != 1:
		return r.mismatch(c, "Final statement must return exactly one column.")
	case isScalar && !c.Assignable(columns[0].Type.Type, r.Type):
		return r.mismatch(c, "Actual return type is %s.", columns[0].Type.Type)
	case !r.isWhole && r.Type != types.AnyRecord:
		if err := r.checkFields(c, columns); err != nil {
			return err
		}
	}
	r.checked = rowType
	return nil
}

// takesWhole reports whether a value of some type can be all of a result that is a record.
func (r *sqlResult) takesWhole(c *spi.Call, t *types.Type) bool {
	switch {
	case r.routine.Kind == schema.Procedure || !t.IsRecord() && t != types.AnyRecord:
		return false
	case t == types.AnyRecord || !r.Type.IsComposite():
		return true
	case t.IsAnonymous(): // in which a literal has become text, since nothing said what it is for
		return slices.EqualFunc(t.Fields, r.Type.Fields, func(from, to types.Field) bool {
			return from.Type.Type == types.Text || c.Assignable(from.Type.Type, to.Type.Type)
		})
	}
	return t.OID == r.Type.OID
}

func (r *sqlResult) checkFields(c *spi.Call, columns []types.Field) error {
	for i, column := range columns {
		if i == len(r.Type.Fields) {
			return r.mismatch(c, "Final statement returns too many columns.")
		}
		if wanted := r.Type.Fields[i].Type.Type; !c.Assignable(column.Type.Type, wanted) {
			return r.mismatch(c, "Final statement returns %s instead of %s at column %d.", column.Type.Type, wanted, i+1)
		}
	}
	if len(columns) < len(r.Type.Fields) {
		return r.mismatch(c, "Final statement returns too few columns.")
	}
	return nil
}

func (r *sqlResult) mismatch(c *spi.Call, detail string, args ...any) error {
	declared := c.Context.Catalog.TypeLabel(schema.Declare(r.Type, r.Domain), c.Context.SearchPath)
	return sqlerr.New(sqlerr.InvalidFunctionDefinition, "return type mismatch in function declared to return %s", declared).
		WithDetail(detail, args...)
}

// ofValue returns the result of a simple expression.
func (r *sqlResult) ofValue(c *spi.Call, d spi.Datum) (types.Value, error) {
	if d.Type == r.Type && r.routine.Kind != schema.Procedure {
		return c.Convert(d, r.Target)
	}
	if r.ofSimple == nil || r.ofSimple.Fields[0].Type.Type != d.Type {
		r.ofSimple = types.RecordOf([]types.Field{types.NewField("?column?", d.Type)})
	}
	return r.of(c, []types.Value{d.Value}, r.ofSimple)
}

func (r *sqlResult) ofRow(c *spi.Call, q *spi.Query, row []types.Value) (types.Value, error) {
	rowType, err := q.RowType()
	if err != nil {
		return types.Null, err
	}
	return r.of(c, row, rowType)
}

func (r *sqlResult) of(c *spi.Call, row []types.Value, rowType *types.Type) (types.Value, error) {
	if err := r.check(c, rowType); err != nil {
		return types.Null, err
	}
	switch {
	case !r.isWhole && r.Type == types.AnyRecord:
		return types.OpaqueRecord(&c.Host().Context().Env, rowType, types.NewRecord(slices.Clone(row))), nil
	case !r.isWhole:
		return c.ConvertRow(row, rowType, r.Target)
	}
	d := c.Open(spi.Datum{Value: row[0], Type: rowType.Fields[0].Type.Type})
	if r.Type.IsAnonymous() && !d.IsNull() {
		if err := spi.CheckFields(d.Type, r.Type, "function return row and query-specified return row do not match"); err != nil {
			return types.Null, err
		}
	}
	return c.Convert(d, r.Target)
}
