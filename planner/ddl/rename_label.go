package ddl

import (
	"maps"
	"slices"
	"strings"

	"github.com/eddydb/eddy/planner/bind"
	"github.com/eddydb/eddy/planner/bind/stored"
	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/sql/functions"
	"github.com/eddydb/eddy/sql/parser"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
	"github.com/eddydb/eddy/storage/lock"
)

// labelRenamer carries out RENAME VALUE. Rows and stored expressions spell a label out, so both are rewritten.
type labelRenamer struct {
	*definer
	enum *schema.Enum
	from string
	to   types.Value
	// changed is set when any text is.
	changed bool
	err     error
}

func (d *typeDefiner) renameLabel(enum *schema.Enum, from string, to types.Label) error {
	r := &labelRenamer{definer: d.definer, enum: enum, from: from, to: types.NewLabel(to.Text, to.Rank)}
	changes := []schema.Change{{ID: enum.ID, Object: enum}}
	var tables []schema.ID
	for _, object := range d.Catalog.TransitiveUsers(enum.ID) {
		if object.Head().Database != d.Database {
			continue
		}
		_, isView := object.(*schema.View)
		if slices.ContainsFunc(schema.FieldsOf(object), r.holdsLabelsInRows) && !isView {
			return sqlerr.Unsupported("renaming a label of an enum that is in the row type of a column of %s", d.describeObject(object))
		}
		r.changed = false
		switch old := object.(type) {
		case *schema.Table:
			if table := r.table(old); r.changed || slices.ContainsFunc(table.Columns, r.holdsLabels) {
				changes = append(changes, schema.Change{ID: old.ID, Object: table})
				tables = append(tables, old.ID)
			}
		case *schema.Routine:
			routine := r.routine(old)
			if r.changed {
				changes = append(changes, schema.Change{ID: old.ID, Object: routine})
				d.replaceObject(old, routine)
			}
		case *schema.Composite:
			if slices.ContainsFunc(old.Columns, r.holdsLabels) {
				return sqlerr.Unsupported("renaming a label of an enum that a composite type uses")
			}
		case *schema.Domain:
			domain := schema.Copy(old)
			r.columnDefault(&domain.Value)
			domain.Checks = r.checks(old.Checks, old.Row())
			if r.changed {
				changes = append(changes, schema.Change{ID: old.ID, Object: domain})
				d.replaceObject(old, domain)
			}
		case *schema.View:
			view := schema.Copy(old)
			view.Columns = slices.Clone(old.Columns)
			for i := range view.Columns {
				r.columnDefault(&view.Columns[i])
			}
			view.BoundText = *r.boundText(old)
			if r.changed {
				d.replaceObject(old, view)
			}
		}
	}
	d.Catalog = d.Catalog.With(changes...) // in which the new text is bound
	for _, id := range tables {
		table := d.Catalog.Object(id).(*schema.Table)
		d.Lock(table, lock.AccessExclusive)
		r.rows(d.edit(table))
	}
	return r.err
}

func (r *labelRenamer) isEnum(t *types.Type) bool { return t.Innermost().OID == uint32(r.enum.ID) }

func (r *labelRenamer) holdsLabels(column schema.Column) bool { return r.isEnum(column.Type.Type) }

func (r *labelRenamer) holdsLabelsInRows(column schema.Column) bool {
	return column.Type.IsComposite() && contains(column.Type.Type, r.enum.ID)
}

func (r *labelRenamer) routine(old *schema.Routine) *schema.Routine {
	routine := schema.Copy(old)
	routine.Parameters = slices.Clone(old.Parameters)
	for i, parameter := range old.Parameters {
		if parameter.Default != nil {
			routine.Parameters[i].Default = r.expression(parameter.Default, &schema.Table{})
		}
	}
	if old.Standard != nil {
		routine.Standard = r.boundText(old)
	}
	return routine
}

func (r *labelRenamer) boundText(object schema.Object) *schema.BoundText {
	text := *schema.TextOf(object)
	text.Query = r.text(text.Query, func(b *bind.Binder) (*plan.Expr, error) {
		_, err := b.StoredText(object)
		return nil, err
	})
	return &text
}

func (r *labelRenamer) value(v types.Value) (types.Value, error) {
	if v.Kind() == types.KindList {
		return v.List().Map(r.value)
	}
	if v.Str() == r.from {
		return r.to, nil
	}
	return v, nil
}

func (r *labelRenamer) rows(edit *tableEdit) {
	for i, column := range edit.Old.Columns {
		if !r.holdsLabels(column) {
			continue
		}
		e := plan.NewExpr(plan.Call, column.Type.Type, edit.oldColumns.Columns[i].Expr)
		e.Function = &functions.Function{Name: "relabel", Result: e.Type}
		e.Function.Scalar = func(_ *functions.Context, args []types.Value) (types.Value, error) {
			return r.value(args[0])
		}
		edit.Fill[column.ID] = e
		edit.onlyTypeFollowed = true
		edit.rebuild()
	}
}

func (r *labelRenamer) table(old *schema.Table) *schema.Table {
	table := old.Clone()
	for i := range table.Columns {
		r.columnDefault(&table.Columns[i])
	}
	stored.RewriteExpressions(table, func(stored *schema.Expression) *schema.Expression { return r.expression(stored, old) })
	for i, trigger := range table.Triggers {
		if trigger.When == nil {
			continue
		}
		when := *trigger.When
		when.Text = r.text(when.Text, func(b *bind.Binder) (*plan.Expr, error) {
			_, condition, err := b.Stored.BindWhenAlone(old, trigger.When)
			return condition, err
		})
		table.Triggers[i].When = &when
	}
	return table
}

func (r *labelRenamer) checks(checks []schema.Check, table *schema.Table) []schema.Check {
	checks = slices.Clone(checks)
	for i := range checks {
		checks[i].Expression = r.expression(checks[i].Expression, table)
	}
	return checks
}

func (r *labelRenamer) columnDefault(column *schema.Column) {
	if column.Default != "" && (r.holdsLabels(*column) || column.DefaultUses != nil) {
		column.Default = r.text(column.Default, func(b *bind.Binder) (*plan.Expr, error) { return b.Stored.BindDefault(column) })
	}
}

func (r *labelRenamer) expression(old *schema.Expression, table *schema.Table) *schema.Expression {
	e := *old
	e.Text = r.text(old.Text, func(b *bind.Binder) (*plan.Expr, error) { return b.Stored.BindExpression(old, table, b.NewRow(table)) })
	return &e
}

// text returns stored text with the new label in the literals that bind gives the enum's type.
func (r *labelRenamer) text(text string, bindText func(*bind.Binder) (*plan.Expr, error)) string {
	replacements, trial := map[int][2]string{}, bind.New(r.Request)
	trial.Literals.ReadName = func(_ string, t *types.Type, _ int) *plan.Expr { return plan.NewConst(t, types.Null) } // it need not exist
	trial.Literals.OnLiteral = func(written string, e *plan.Expr) {
		if r.isEnum(e.Type) && trial.Names.StoredDepth == 1 {
			renamed, _ := r.value(e.Value) // it never fails
			if now := e.Type.Text(r.Env, renamed); now != e.Type.Text(r.Env, e.Value) {
				replacements[e.Offset] = [2]string{parser.QuoteLiteral(written), parser.QuoteLiteral(now)}
			}
		}
	}
	if _, err := bindText(trial); err != nil {
		r.err = err
	}
	for _, offset := range slices.Backward(slices.Sorted(maps.Keys(replacements))) {
		rest, found := strings.CutPrefix(text[offset:], replacements[offset][0])
		if !found {
			r.err = sqlerr.Unsupported("renaming a label in the expression %s", text)
		}
		text = text[:offset] + replacements[offset][1] + rest
		r.changed = true
	}
	return text
}
