package expr

import (
	"strconv"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/eddydb/eddy/planner/bind/build"
	"github.com/eddydb/eddy/planner/bind/collate"
	"github.com/eddydb/eddy/planner/bind/lookup"
	"github.com/eddydb/eddy/planner/bind/scope"
	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/planner/syntax"
	"github.com/eddydb/eddy/sql/functions"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
)

// RecordOf makes an anonymous record of typed outputs.
func RecordOf(outputs []scope.Output) (*plan.Expr, error) {
	fields := make([]types.Field, len(outputs))
	for i, o := range outputs {
		if build.IsRowID(o.Expr.Type) {
			return nil, types.ErrTIDAsValue
		}
		if o.Expr.Type.Depth() >= types.MaxRecordDepth {
			return nil, sqlerr.New(sqlerr.StatementTooComplex, "records are nested more than %d levels deep", types.MaxRecordDepth)
		}
		fields[i] = types.Field{Name: o.Name, Type: types.Ref{Type: o.Expr.Type}, Modifier: o.Expr.Modifier}
		fields[i].Collation = collate.ForStorage(plan.CollationOf(o.Expr).Name, o.Expr.Type)
	}
	return build.Call(functions.RecordConstructor(types.RecordOf(fields)), scope.ExprsOf(outputs)...), nil
}

func (b *Binder) rowExpr(s *scope.Scope, node *pg.Node) (*plan.Expr, error) {
	fields, err := b.RowFields(s, node)
	if err != nil {
		return nil, err
	}
	if len(fields) > build.MaxResultColumns {
		return nil, sqlerr.New(sqlerr.TooManyColumns, "ROW expressions can have at most %d entries", build.MaxResultColumns)
	}
	outputs := make([]scope.Output, len(fields))
	for i, field := range fields {
		if stored := b.DeclaredCollation(plan.CollationOf(field).Name, field.Type); stored != "" {
			field = collate.With(field, plan.Collation{Name: stored})
		}
		outputs[i] = scope.Output{Name: "f" + strconv.Itoa(i+1), Expr: field}
	}
	if err := b.coerce.TypeOutputs(outputs); err != nil {
		return nil, err
	}
	return RecordOf(outputs)
}

// rowOfType binds a row constructor as a record of a given type.
func (b *Binder) rowOfType(s *scope.Scope, node *pg.Node, t *types.Type, coercion functions.Coercion) (*plan.Expr, error) {
	mismatch := sqlerr.New(sqlerr.CannotCoerce, "cannot cast type record to %s", t)
	var values []*plan.Expr
	for _, arg := range node.GetRowExpr().Args {
		if syntax.IsRow(arg) && len(values) < len(t.Fields) {
			value, err := b.BindToward(s, arg, t.Fields[len(values)].Type.Type, coercion)
			if err != nil {
				return nil, err
			}
			values = append(values, value)
			continue
		}
		expanded, err := b.expandStar(s, arg)
		if err != nil {
			return nil, err
		}
		values = append(values, scope.ExprsOf(expanded)...)
	}
	if len(values) > len(t.Fields) {
		return nil, mismatch.WithDetail("Input has too many columns.")
	}
	if len(values) < len(t.Fields) {
		return nil, mismatch.WithDetail("Input has too few columns.")
	}
	for i, field := range t.Fields {
		converted, err := b.coerce.Convert(values[i], field.Type.Type, field.Modifier, coercion)
		if err != nil {
			return nil, err
		}
		if converted == nil {
			return nil, mismatch.WithDetail("Cannot cast type %s to %s in column %d.", values[i].Type, field.Type.Type, i+1).
				At(build.StartOf(values[i]))
		}
		values[i] = converted
	}
	return build.Call(functions.RecordConstructor(t), values...), nil
}

// expandStar binds an entry of a list: the columns that a * stands for, or one without a name.
func (b *Binder) expandStar(s *scope.Scope, node *pg.Node) ([]scope.Output, error) {
	if !syntax.EndsInStar(node) {
		e, err := b.Bind(s, node)
		return []scope.Output{{Expr: e}}, err
	}
	outputs, err := b.star(s, node)
	if err == nil {
		b.notes.Star(s, node, outputs)
	}
	return outputs, err
}

func (b *Binder) star(s *scope.Scope, node *pg.Node) ([]scope.Output, error) {
	if ref := node.GetColumnRef(); ref != nil {
		return b.expand(s, ref)
	}
	path := node.GetAIndirection()
	record, err := b.Paths.indirection(s, path.Arg, path.Indirection[:len(path.Indirection)-1])
	if err != nil {
		return nil, err
	}
	if !record.Type.IsRecord() {
		return nil, sqlerr.New(sqlerr.WrongObjectType, "type %s is not composite", record.Type)
	}
	return b.FieldsOf(record)
}

// FieldsOf returns an output for each field of a record.
func (b *Binder) FieldsOf(record *plan.Expr) ([]scope.Output, error) {
	return syntax.Each(b.names.KnownFields(record.Type), func(field lookup.KnownField) (scope.Output, error) {
		if field.Position < 0 {
			return scope.Output{}, scope.UndefinedColumn(field.Name)
		}
		e := build.FieldAt(record, field.Position)
		e.Domain = b.domains.OfField(record.Type, record.Type.Fields[field.Position].Name)
		return scope.Output{Name: field.Name, Expr: e}, nil
	})
}

// isNullTest binds IS NULL or its negation, which for a record test every field.
func isNullTest(e *plan.Expr, negated bool) *plan.Expr {
	if e.Type.IsRecord() {
		return build.Call(functions.RecordNullTest(!negated), e)
	}
	return build.NotIf(negated, plan.NewExpr(plan.IsNull, types.Bool, e))
}
