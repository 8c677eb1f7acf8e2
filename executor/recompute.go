package executor

import (
	"context"
	"slices"

	"github.com/eddydb/eddy/executor/table"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/storage"
	"github.com/eddydb/eddy/storage/lock"
)

// Recompute brings a table's generated columns and indexes in line with what its expressions now give.
// A unique index that then has duplicates is marked Violated. A table that is already right is left alone.
func (e *Executor) Recompute(ctx context.Context, tx *storage.Tx, old *schema.Table) error {
	if !old.Computes() {
		return nil
	}
	if err := tx.LockTable(ctx, old.ID, lock.Exclusive); err != nil {
		return err
	}
	view := tx.LatestView()
	defer view.Close()
	auditor, _, err := e.auditor(ctx, view, old)
	if err != nil {
		return err
	}
	if stale, err := auditor.Stale(); !stale || err != nil {
		return err
	}
	wanted := old.Clone()
	start := tx.Savepoint()
	for {
		err := e.rewrite(ctx, tx, view, old, wanted.Clone())
		if !sqlerr.Is(err, sqlerr.UniqueViolation) || !wanted.AllowDuplicates(sqlerr.From(err).Constraint) {
			return err
		}
		tx.Undo(start)
	}
}

func (e *Executor) rewrite(ctx context.Context, tx *storage.Tx, view *storage.View, old, t *schema.Table) (err error) {
	for i := range t.Indexes {
		t.Indexes[i].Rebuild()
		t.Indexes[i].ID, err = tx.Store().NewID()
		if err != nil {
			return err
		}
	}
	if err := tx.Define(ctx, t); err != nil {
		return err
	}
	f, err := e.rulesFrame(ctx, view, tx.Catalog(), t)
	if err != nil {
		return err
	}
	return table.Recompute(ctx, tx, view, old, t, &f.Context.Env, f.rules[t].in(f))
}

// Copier is table.NewCopier with the table's expressions, which are evaluated on view.
func (e *Executor) Copier(ctx context.Context, tx *storage.Tx, view *storage.View, t *schema.Table) (*table.Writer, error) {
	f, err := e.rulesFrame(ctx, view, view.Catalog, t)
	if err != nil {
		return nil, err
	}
	return table.NewCopier(tx, t, &f.Context.Env, f.rules[t].in(f)), nil
}

// MarkViolated tests a table's rows against the constraints whose outcome a function's result can change: its checks,
// those of its columns' domains, and its foreign keys from or to a generated column. Those that fail become NotValid and Violated.
func (e *Executor) MarkViolated(ctx context.Context, tx *storage.Tx, id schema.ID) error {
	view := tx.LatestView()
	defer view.Close()
	t := view.Catalog.Object(id).(*schema.Table)
	marked := t.Clone()
	for _, check := range checksOn(view.Catalog, t) {
		if check.NotValid {
			continue
		}
		found, err := e.failingRows(ctx, view, t, check.Check)
		switch {
		case err != nil:
			return err
		case found.Count == 0:
		case check.domain == 0:
			markCheck(marked.Checks, check.Name)
		default:
			domain := *tx.Catalog().Object(check.domain).(*schema.Domain)
			domain.Checks = slices.Clone(domain.Checks)
			markCheck(domain.Checks, check.Name)
			if err := redefine(ctx, tx, &domain); err != nil {
				return err
			}
		}
	}
	for i, key := range view.Catalog.References(t) {
		if key.NotValid || !t.Generates(key.Columns) && !key.Parent.Generates(key.ParentColumns) {
			continue
		}
		found, err := e.orphans(ctx, view, key)
		if err != nil {
			return err
		}
		marked.ForeignKeys[i].NotValid = found.Count > 0
		marked.ForeignKeys[i].Violated = found.Count > 0
	}
	isViolated := func(key schema.ForeignKey) bool { return key.Violated }
	if slices.Equal(marked.Checks, t.Checks) && !slices.ContainsFunc(marked.ForeignKeys, isViolated) {
		return nil
	}
	return redefine(ctx, tx, marked)
}

func markCheck(checks []schema.Check, name string) {
	i := slices.IndexFunc(checks, func(check schema.Check) bool { return check.Name == name })
	checks[i].NotValid = true
	checks[i].Violated = true
}

func redefine(ctx context.Context, tx *storage.Tx, object schema.Object) error {
	if err := tx.LockTable(ctx, object.Head().ID, lock.Exclusive); err != nil {
		return err
	}
	return tx.Define(ctx, object)
}
