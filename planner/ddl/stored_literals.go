package ddl

import (
	"maps"
	"slices"
	"strings"

	"github.com/eddydb/eddy/planner/bind"
	"github.com/eddydb/eddy/planner/bind/build"
	"github.com/eddydb/eddy/planner/bind/lookup"
	"github.com/eddydb/eddy/planner/bind/stored"
	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/sql/parser"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
)

// literalEdit returns what a literal should say, given what it says and its value.
type literalEdit func(written string, value *plan.Expr) string

// literalRewriter edits the literals in stored text. It binds the text, since only that tells their types.
type literalRewriter struct {
	build.Request
	edit literalEdit
	// changed is set when any text is.
	changed bool
	err     error
}

// rewriteLiterals returns an object or, if edit changes any literal in its definition, a copy.
func rewriteLiterals(request build.Request, object schema.Object, edit literalEdit) (schema.Object, error) {
	r := &literalRewriter{Request: request, edit: edit}
	rewritten := r.object(object)
	if !r.changed {
		return object, r.err
	}
	return rewritten, r.err
}

func (r *literalRewriter) object(object schema.Object) schema.Object {
	switch old := object.(type) {
	case *schema.Table:
		return r.table(old)
	case *schema.Routine:
		return r.routine(old)
	case *schema.Statistics:
		return r.statisticsObject(old)
	case *schema.Policy:
		return r.policy(old)
	case *schema.Domain:
		domain := schema.Copy(old)
		r.columnDefault(&domain.Value)
		domain.Checks = r.checks(old.Checks, old.Row())
		return domain
	case *schema.View:
		view := schema.Copy(old)
		view.Columns = slices.Clone(old.Columns)
		for i := range view.Columns {
			r.columnDefault(&view.Columns[i])
		}
		view.BoundText = *r.boundText(old)
		view.Triggers = r.triggers(old)
		return view
	}
	return object
}

func (r *literalRewriter) routine(old *schema.Routine) *schema.Routine {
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

func (r *literalRewriter) statisticsObject(old *schema.Statistics) *schema.Statistics {
	statistics := schema.Copy(old)
	statistics.Expressions = nil
	for _, e := range old.Expressions {
		statistics.Expressions = append(statistics.Expressions, r.expression(e, r.Catalog.Object(old.Table).(*schema.Table)))
	}
	return statistics
}

func (r *literalRewriter) policy(old *schema.Policy) *schema.Policy {
	policy := schema.WithTexts(old, func(*schema.BoundText) {}).(*schema.Policy)
	for _, clause := range lookup.ClausesOf(policy) {
		clause.Text().Query = r.text(clause.Text().Query, func(b *bind.Binder) (*plan.Expr, error) {
			_, _, err := b.PolicyClause(clause)
			return nil, err
		})
	}
	return policy
}

func (r *literalRewriter) boundText(object schema.Object) *schema.BoundText {
	text := *schema.TextsOf(object)[0]
	text.Query = r.text(text.Query, func(b *bind.Binder) (*plan.Expr, error) {
		_, err := b.StoredText(object)
		return nil, err
	})
	return &text
}

func (r *literalRewriter) table(old *schema.Table) *schema.Table {
	table := old.Clone()
	if old.Materialized != nil {
		table.Materialized = &schema.Materialized{BoundText: *r.boundText(old), Populated: old.Materialized.Populated}
	}
	for i := range table.Columns {
		r.columnDefault(&table.Columns[i])
	}
	stored.RewriteExpressions(table, func(stored *schema.Expression) *schema.Expression { return r.expression(stored, old) })
	table.Triggers = r.triggers(old)
	return table
}

func (r *literalRewriter) triggers(relation schema.Object) []schema.Trigger {
	triggers := slices.Clone(schema.TriggersOf(relation))
	for i, trigger := range triggers {
		if trigger.When == nil {
			continue
		}
		when := *trigger.When
		when.Text = r.text(when.Text, func(b *bind.Binder) (*plan.Expr, error) {
			_, condition, err := b.Stored.BindWhenAlone(relation, trigger.When)
			return condition, err
		})
		triggers[i].When = &when
	}
	return triggers
}

func (r *literalRewriter) checks(checks []schema.Check, table *schema.Table) []schema.Check {
	checks = slices.Clone(checks)
	for i := range checks {
		checks[i].Expression = r.expression(checks[i].Expression, table)
	}
	return checks
}

func (r *literalRewriter) columnDefault(column *schema.Column) {
	if column.Default != "" {
		plain := *column
		plain.Identity = "" // whose text is not otherwise bound
		column.Default = r.text(column.Default, func(b *bind.Binder) (*plan.Expr, error) { return b.Stored.BindDefault(&plain) })
	}
}

func (r *literalRewriter) expression(old *schema.Expression, table *schema.Table) *schema.Expression {
	e := *old
	e.Text = r.text(old.Text, func(b *bind.Binder) (*plan.Expr, error) { return b.Stored.BindExpression(old, table, b.NewRow(table)) })
	return &e
}

// text returns stored text, which bindText binds, with its literals edited.
func (r *literalRewriter) text(text string, bindText func(*bind.Binder) (*plan.Expr, error)) string {
	replacements := map[int][2]string{}
	trial := bind.New(r.Request)
	trial.IgnoresPolicies = true
	trial.Literals.OnLiteral = func(written string, e *plan.Expr) {
		if now := r.edit(written, e); now != written && trial.Names.StoredDepth == 1 {
			replacements[e.Offset] = [2]string{parser.QuoteLiteral(written), parser.QuoteLiteral(now)}
		}
	}
	trial.Literals.ReadName = func(written string, t *types.Type, offset int) *plan.Expr { // what it names need not exist
		e := plan.NewConst(t, types.Null)
		e.Offset = offset
		trial.Literals.OnLiteral(written, e)
		return e
	}
	if _, err := bindText(trial); err != nil {
		r.err = err
	}
	for _, offset := range slices.Backward(slices.Sorted(maps.Keys(replacements))) {
		rest, found := strings.CutPrefix(text[offset:], replacements[offset][0])
		if !found {
			r.err = sqlerr.Unsupported("rewriting a constant in the expression %s", text)
		}
		text = text[:offset] + replacements[offset][1] + rest
		r.changed = true
	}
	return text
}
