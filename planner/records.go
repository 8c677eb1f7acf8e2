package planner

import (
	"strconv"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/sql/functions"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
)

// recordOf makes an anonymous record of typed outputs.
func recordOf(outputs []output) (*plan.Expr, error) {
	fields := make([]types.Field, len(outputs))
	for i, o := range outputs {
		if isRowID(o.expr.Type) {
			return nil, types.ErrTIDAsValue
		}
		if o.expr.Type.Depth() >= types.MaxRecordDepth {
			return nil, sqlerr.New(sqlerr.StatementTooComplex, "records are nested more than %d levels deep", types.MaxRecordDepth)
		}
		fields[i] = types.Field{Name: o.name, Type: types.Ref{Type: o.expr.Type}, Modifier: o.expr.Modifier}
		fields[i].Collation = unlessOwn(collationOf(o.expr).Name, o.expr.Type)
	}
	return callOf(functions.RecordConstructor(types.RecordOf(fields)), exprsOf(outputs)...), nil
}

func (b *binder) rowExpr(s *scope, node *pg.Node) (*plan.Expr, error) {
	fields, err := b.fields(s, node)
	if err != nil {
		return nil, err
	}
	if len(fields) > MaxResultColumns {
		return nil, sqlerr.New(sqlerr.TooManyColumns, "ROW expressions can have at most %d entries", MaxResultColumns)
	}
	outputs := make([]output, len(fields))
	for i, field := range fields {
		outputs[i] = output{"f" + strconv.Itoa(i+1), field}
	}
	if err := b.typeOutputs(outputs); err != nil {
		return nil, err
	}
	return recordOf(outputs)
}

// rowOfType binds a row constructor as a record of a given type.
func (b *binder) rowOfType(s *scope, node *pg.Node, t *types.Type, coercion functions.Coercion) (*plan.Expr, error) {
	mismatch := sqlerr.New(sqlerr.CannotCoerce, "cannot cast type record to %s", t)
	var values []*plan.Expr
	for _, arg := range node.GetRowExpr().Args {
		if isRow(arg) && len(values) < len(t.Fields) {
			value, err := b.exprToward(s, arg, t.Fields[len(values)].Type.Type, coercion)
			if err != nil {
				return nil, err
			}
			values = append(values, value)
			continue
		}
		expanded, err := b.expanded(s, arg)
		if err != nil {
			return nil, err
		}
		values = append(values, exprsOf(expanded)...)
	}
	if len(values) > len(t.Fields) {
		return nil, mismatch.WithDetail("Input has too many columns.")
	}
	if len(values) < len(t.Fields) {
		return nil, mismatch.WithDetail("Input has too few columns.")
	}
	for i, field := range t.Fields {
		converted, err := b.convert(values[i], field.Type.Type, field.Modifier, coercion)
		if err != nil {
			return nil, err
		}
		if converted == nil {
			return nil, mismatch.WithDetail("Cannot cast type %s to %s in column %d.", values[i].Type, field.Type.Type, i+1).At(startOf(values[i]))
		}
		values[i] = converted
	}
	return callOf(functions.RecordConstructor(t), values...), nil
}

// endsInStar reports whether a node stands for a list of columns, where a list may have one.
func endsInStar(node *pg.Node) bool {
	steps := node.GetAIndirection().GetIndirection()
	return isStar(node.GetColumnRef()) || len(steps) > 0 && steps[len(steps)-1].GetAStar() != nil
}

// expanded binds an entry of a list: the columns that a * stands for, or one without a name.
func (b *binder) expanded(s *scope, node *pg.Node) ([]output, error) {
	if !endsInStar(node) {
		e, err := b.expr(s, node)
		return []output{{expr: e}}, err
	}
	outputs, err := b.star(s, node)
	if err == nil {
		b.noteStar(s, node, outputs)
	}
	return outputs, err
}

func (b *binder) star(s *scope, node *pg.Node) ([]output, error) {
	if ref := node.GetColumnRef(); ref != nil {
		return s.expand(ref)
	}
	path := node.GetAIndirection()
	record, err := b.indirection(s, path.Arg, path.Indirection[:len(path.Indirection)-1])
	if err != nil {
		return nil, err
	}
	if !record.Type.IsRecord() {
		return nil, sqlerr.New(sqlerr.WrongObjectType, "type %s is not composite", record.Type)
	}
	return b.fieldsOf(record)
}

func (b *binder) fieldsOf(record *plan.Expr) ([]output, error) {
	return each(b.knownFields(record.Type), func(field knownField) (output, error) {
		if field.position < 0 {
			return output{}, undefinedColumn(field.name)
		}
		e := fieldAt(record, field.position)
		e.Domain = b.fieldDomain(record.Type, record.Type.Fields[field.position].Name)
		return output{field.name, e}, nil
	})
}

func fieldAt(record *plan.Expr, position int) *plan.Expr {
	e := callOf(functions.FieldSelection(record.Type, position), record)
	e.Modifier = record.Type.Fields[position].Modifier
	e.Collation.Name = record.Type.Fields[position].Collation
	return e
}

// isNullTest binds IS NULL or its negation, which for a record test every field.
func isNullTest(e *plan.Expr, negated bool) *plan.Expr {
	if e.Type.IsRecord() {
		return callOf(functions.RecordNullTest(!negated), e)
	}
	return notIf(negated, plan.NewExpr(plan.IsNull, types.Bool, e))
}
