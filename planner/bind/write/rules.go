package write

import (
	"slices"

	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/types"
	"github.com/eddydb/eddy/storage/lock"
)

// addRules adds to the plan the rules of a table, and takes the locks that its foreign
// keys need. If existing rows may change, so may those that refer to them.
func (b *Binder) addRules(table *schema.Table, existingRows bool) (*plan.Rules, error) {
	i := slices.IndexFunc(b.Effects.Rules, func(r *plan.Rules) bool { return r.Table == table })
	if i < 0 {
		var rules *plan.Rules
		var err error
		needs := b.Unevaluated(func() { rules, err = b.stored.BindWriteRules(table) })
		if err != nil {
			return nil, err
		}
		if err := b.addTriggers(table); err != nil {
			return nil, err
		}
		rules.Needs = needs
		i = len(b.Effects.Rules)
		b.Effects.Rules = append(b.Effects.Rules, rules)
		b.Plan.Writes = true
		b.Lock(table, lock.RowExclusive)
		for _, reference := range b.Catalog.References(table) {
			b.lockPartitionTree(reference.Parent)
		}
	}
	rules := b.Effects.Rules[i]
	if !existingRows || slices.Contains(b.cascading, table) {
		return rules, nil
	}
	b.cascading = append(b.cascading, table)
	for _, reference := range b.Catalog.ReferrersOfRows(table) {
		b.lockPartitionTree(reference.Child)
		if !reference.OnDelete.Writes() && !reference.OnUpdate.Writes() {
			continue
		}
		child, err := b.addRules(reference.Child, true)
		if err == nil {
			err = b.addRulesOf(b.Catalog.PartitionTree(reference.Child), true)
		}
		if err == nil { // the actions are the table's doing, not the role's
			b.Unevaluated(func() { err = b.bindActions(child, reference.Columns) })
		}
		if err != nil {
			return nil, err
		}
	}
	return rules, nil
}

// addTriggers adds those of a relation to the plan, unless it has them.
func (b *Binder) addTriggers(relation schema.Object) error {
	if slices.ContainsFunc(b.Effects.Triggers, func(t *plan.Triggers) bool { return t.Relation == relation }) {
		return nil
	}
	triggers, err := b.stored.BindTriggers(relation)
	if triggers != nil {
		b.Effects.Triggers = append(b.Effects.Triggers, triggers)
	}
	return err
}

func (b *Binder) addRulesOf(tables []*schema.Table, existingRows bool) error {
	for _, table := range tables {
		if _, err := b.addRules(table, existingRows); err != nil {
			return err
		}
	}
	return nil
}

// lockPartitionTree keeps the table at the other end of a foreign key as it is.
func (b *Binder) lockPartitionTree(root *schema.Table) {
	if slices.Contains(b.lockedTrees, root) {
		return
	}
	b.lockedTrees = append(b.lockedTrees, root)
	for _, table := range b.Catalog.PartitionTree(root) {
		b.Lock(table, lock.AccessShare)
	}
}

// needRules has the plan require what the rules of some tables need, when the statement gives them new rows.
func (b *Binder) needRules(tables []*schema.Table, verb writeVerb) {
	for _, rules := range b.Effects.Rules {
		if rules.Needs != nil && verb != deleting && slices.Contains(tables, rules.Table) {
			b.Plan.Needs = append(b.Plan.Needs, rules.Needs...)
		}
	}
}

func (b *Binder) bindActions(r *plan.Rules, columns []schema.ColumnID) (err error) {
	if r.Fits == nil {
		r.Fits = make([]*plan.Expr, len(r.Row))
		r.Defaults = make([]*plan.Expr, len(r.Row))
	}
	for _, id := range columns {
		i := r.Table.Ordinal(id)
		column := &r.Table.Columns[i]
		value := plan.NewExpr(plan.ColumnRef, column.Type.Type)
		value.Column = r.Row[i]
		if value.Type == types.Int2 || value.Type == types.Int4 {
			value.Type = types.Int8 // as the parent's may be wider
		}
		r.Fits[i], err = b.coerce.Assign(value, column, "expression")
		if err != nil {
			return err
		}
		r.Defaults[i], err = b.stored.BindDefault(column)
		if err != nil {
			return err
		}
	}
	return nil
}
