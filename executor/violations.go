package executor

import (
	"context"

	"github.com/eddydb/eddy/executor/table"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/types"
	"github.com/eddydb/eddy/storage"
)

// Violations returns the rows that still break those of a table's constraints that are marked Violated.
// It reads no rows of a table that has none.
func (e *Executor) Violations(ctx context.Context, view *storage.View, t *schema.Table) (found []table.Violation, _ error) {
	var audits []func() (table.Violation, error)
	for position, index := range t.Indexes {
		if index.Violated {
			audits = append(audits, func() (table.Violation, error) { return e.duplicates(ctx, view, t, position) })
		}
	}
	for _, check := range checksOn(view.Catalog, t) {
		if check.Violated && check.NotValid {
			audits = append(audits, func() (table.Violation, error) { return e.failingRows(ctx, view, t, check.Check) })
		}
	}
	for _, key := range view.Catalog.References(t) {
		if key.Violated && key.NotValid {
			audits = append(audits, func() (table.Violation, error) { return e.orphans(ctx, view, key) })
		}
	}
	for _, audit := range audits {
		violation, err := audit()
		if err != nil {
			return nil, err
		}
		if violation.Count > 0 {
			found = append(found, violation)
		}
	}
	return found, nil
}

func (e *Executor) auditor(ctx context.Context, view *storage.View, t *schema.Table) (*table.Auditor, table.Rules, error) {
	f, err := e.rulesFrame(ctx, view, view.Catalog, t)
	if err != nil {
		return nil, nil, err
	}
	rules := f.rules[t].in(f)
	return table.NewAuditor(view, t, &f.Context.Env, rules), rules, nil
}

func (e *Executor) duplicates(ctx context.Context, view *storage.View, t *schema.Table, position int) (table.Violation, error) {
	auditor, _, err := e.auditor(ctx, view, t)
	if err != nil {
		return table.Violation{}, err
	}
	return auditor.Duplicates(position)
}

func (e *Executor) orphans(ctx context.Context, view *storage.View, key schema.Reference) (table.Violation, error) {
	auditor, _, err := e.auditor(ctx, view, key.Child)
	if err != nil {
		return table.Violation{}, err
	}
	return auditor.Orphans(key)
}

// failingRows counts a row for which the check raises an error, as it too could not be written.
func (e *Executor) failingRows(ctx context.Context, view *storage.View, t *schema.Table, check schema.Check) (table.Violation, error) {
	t = t.Clone()
	t.Checks = []schema.Check{check}
	auditor, rules, err := e.auditor(ctx, view, t)
	if err != nil {
		return table.Violation{}, err
	}
	return auditor.Rows(check.Name, func(row []types.Value) (bool, error) {
		broken, err := rules.Broken(row)
		return broken != "" || err != nil, context.Cause(ctx)
	})
}

// rowCheck is a check over a table's row. It is the table's own, or else that of a column's domain.
type rowCheck struct {
	schema.Check
	domain schema.ID
}

func checksOn(catalog *schema.Catalog, t *schema.Table) (checks []rowCheck) {
	for _, check := range t.Checks {
		checks = append(checks, rowCheck{Check: check})
	}
	for _, column := range t.Columns {
		domain, _ := catalog.Object(column.Domain).(*schema.Domain)
		for domain != nil {
			for _, check := range domain.Checks {
				overColumn := *check.Expression
				overColumn.Columns = []schema.NamedColumn{{ID: column.ID, Name: domain.Value.Name}}
				check.Expression = &overColumn
				checks = append(checks, rowCheck{Check: check, domain: domain.ID})
			}
			domain, _ = catalog.Object(domain.Value.Domain).(*schema.Domain)
		}
	}
	return checks
}

// checkRepaired fails, and tells the rows, if an index that is to be unique again still has duplicates.
func (r *redefinition) checkRepaired(f *frame) error {
	if r.Repair == nil {
		return nil
	}
	auditor := table.NewAuditor(f.view, r.Old, &f.Context.Env, r.oldRules.in(f))
	for _, position := range r.Repair.Indexes {
		if err := auditor.CheckUnique(position); err != nil {
			return err
		}
	}
	return nil
}
