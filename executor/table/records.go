package table

import (
	"bytes"
	"context"
	"time"

	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/types"
	"github.com/eddydb/eddy/storage"
)

// Records gives the server's own packages access by primary key to a
// schema.InternalTable. It always works on the latest version of a row.
type Records struct {
	*schema.Table
	decoder *storage.RowDecoder
	orders  types.Orders
}

// NewRecords returns access to an internal table.
func NewRecords(table *schema.Table) Records {
	return Records{Table: table, decoder: storage.NewWholeRowDecoder(table), orders: table.KeyOrders(table.Primary())}
}

// Key returns the key, or the prefix of the keys, with these leading values.
func (r Records) Key(values ...types.Value) []byte {
	return r.orders.AppendKey(storage.AppendPrefix(nil, r.Database, r.Primary().ID), values)
}

// Decode returns the values of a stored row, or nil for nil.
func (r Records) Decode(stored []byte) []types.Value {
	if stored == nil {
		return nil
	}
	values := make([]types.Value, len(r.Columns))
	r.decoder.Decode(values, stored)
	return values
}

// Scan visits the rows whose keys start with prefix.
func (r Records) Scan(view *storage.View, prefix []byte, visit func(Row) error) error {
	return view.Scan(storage.PrefixSpan(prefix), false, func(key, stored []byte) error {
		return visit(Row{Key: bytes.Clone(key), Stored: bytes.Clone(stored), Values: r.Decode(stored)})
	})
}

// Lock locks a key and returns its row, which is the zero Row if there is none.
func (r Records) Lock(ctx context.Context, tx *storage.Tx, key []byte) (Row, error) {
	if err := tx.Lock(ctx, key); err != nil {
		return Row{}, err
	}
	stored, err := tx.Current(key)
	if stored == nil {
		return Row{}, err
	}
	return Row{Key: key, Stored: stored, Values: r.Decode(stored)}, nil
}

// Put replaces a row from Lock, or adds one for the zero Row. Nil values delete it.
// A row that it adds is locked as by Lock, so the transaction Holds its key.
func (r Records) Put(ctx context.Context, tx *storage.Tx, old Row, values []types.Value) error {
	if old.Key == nil && values == nil {
		return nil
	}
	env := types.NewEnv(time.UTC)
	key, err := NewWriter(tx, r.Table, &env, nil).Update(ctx, old, values)
	if err != nil || old.Key != nil {
		return err
	}
	return tx.Lock(ctx, key)
}
