package table

import (
	"context"
	"fmt"
	"slices"

	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/types"
	"github.com/eddydb/eddy/storage"
)

// Recompute fills the empty indexes of a table's new definition with the rows that view has under the old one, which
// has the same columns. It computes their generated columns anew, and records the rows that change as updates.
// It tests no CHECK constraint, and lets duplicates into a Violated index.
func Recompute(ctx context.Context, tx *storage.Tx, view *storage.View, old, table *schema.Table, env *types.Env, rules Rules) error {
	w := NewBuilder(tx, table, env, uncheckedRules{rules})
	w.keepsDuplicates = true
	decoder := storage.NewWholeRowDecoder(old)
	before := make([]types.Value, len(old.Columns))
	return view.Scan(storage.RowSpan(old), false, func(_, stored []byte) error {
		decoder.Decode(before, stored)
		after := slices.Clone(before)
		if _, err := w.Insert(ctx, after); err != nil {
			return fmt.Errorf("row %s: %w", w.identify(before), err)
		}
		if identicalKey(before, after) {
			return context.Cause(ctx)
		}
		return tx.Record(table, storage.Update, slices.Clone(stored), storage.EncodeRow(table, tx.Store().Seq(), after))
	})
}

type uncheckedRules struct{ Rules }

func (uncheckedRules) Broken([]types.Value) (string, error) { return "", nil }

// NewCopier returns a builder that takes rows as they are, and only computes their index entries.
func NewCopier(tx *storage.Tx, table *schema.Table, env *types.Env, rules Rules) *Writer {
	w := NewBuilder(tx, table, env, indexRules{uncheckedRules{rules}})
	w.keepsDuplicates = true
	return w
}

type indexRules struct{ uncheckedRules }

func (indexRules) Generate([]types.Value) error { return nil }

// Stale reports whether a generated column or an index no longer holds what its expression gives.
func (a *Auditor) Stale() (bool, error) {
	w := a.writer
	changed, err := a.Rows("", func(row []types.Value) (bool, error) {
		fresh := slices.Clone(row)
		return w.rules.Generate(fresh) != nil || !identicalKey(row, fresh), nil
	})
	if err != nil || changed.Count > 0 {
		return true, err
	}
	// Any error counts as a mismatch. If it is something else, rebuilding will run into it too.
	return Verify(a.view, w.table, w.env, w.rules, func() {}) != nil, nil
}
