package table

import (
	"bytes"
	"slices"

	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/types"
)

// outgoing is a foreign key of a writer's table, with the keys that now need a parent.
type outgoing struct {
	foreignKey
	needed Keys
}

// incoming is a foreign key that refers to a writer's table, with the keys that the statement has removed.
type incoming struct {
	foreignKey
	// columns are the ParentColumns as the writer's table has them, which may be a partition of the Parent.
	columns          []schema.ColumnID
	deleted, updated Keys
}

// identicalKey tells apart even equal values, such as 1.0 and 1.00, since a cascade copies them.
func identicalKey(a, b []types.Value) bool {
	var x, y [64]byte
	return slices.EqualFunc(a, b, func(v, w types.Value) bool {
		return bytes.Equal(types.AppendStored(x[:0], v), types.AppendStored(y[:0], w))
	})
}

// noteKeys records what a change means for foreign keys. Either row may be nil.
func (w *Writer) noteKeys(old, row []types.Value) error {
	for i := 0; row != nil && i < len(w.outgoing); i++ {
		o := &w.outgoing[i]
		key, err := o.keyOf(row)
		if err != nil {
			return err
		}
		if key != nil && (old == nil || !identicalKey(pick(w.table, o.Columns, row), pick(w.table, o.Columns, old))) {
			if err := w.keepKey(&o.needed, o.orders, KeyChange{Key: key}); err != nil {
				return err
			}
		}
	}
	for i := 0; old != nil && i < len(w.incoming); i++ {
		if err := w.noteRemoved(&w.incoming[i], old, row); err != nil {
			return err
		}
	}
	return nil
}

// noteRemoved records the key that a row has given up, if any. The new row is nil for a deletion.
func (w *Writer) noteRemoved(in *incoming, old, row []types.Value) error {
	switch key := pick(w.table, in.columns, old); {
	case slices.ContainsFunc(key, types.Value.IsNull):
	case row == nil:
		return w.keepKey(&in.deleted, in.orders, KeyChange{Key: key})
	case !identicalKey(key, pick(w.table, in.columns, row)):
		return w.keepKey(&in.updated, in.orders, KeyChange{key, pick(w.table, in.columns, row)})
	}
	return nil
}

// keepKey adds to a set of keys that lasts until the statement ends, and counts it in the transaction's memory.
func (w *Writer) keepKey(keys *Keys, orders types.Orders, change KeyChange) error {
	before := keys.size
	keys.add(orders, change)
	w.reserved += keys.size - before
	return w.tx.Reserve(keys.size - before)
}
