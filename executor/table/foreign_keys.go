package table

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/types"
	"github.com/eddydb/eddy/storage"
	"github.com/eddydb/eddy/storage/lock"
)

// A foreign key holds under concurrency because of the parent's row lock. A writer of a child row
// takes it ForKeyShare before it relies on the parent, and a writer that removes the key takes it
// ForUpdate before it looks for children. Both then read the latest commit.

// Keys is a set of values of a foreign key, in order of arrival.
type Keys struct {
	list  []KeyChange
	index map[string]int
	// size estimates the memory that they take.
	size int
}

// keyOverhead estimates what a key takes in Keys beyond its values.
const keyOverhead = 112

// KeyChange is a key and, if an update has replaced it, the New one.
type KeyChange struct{ Key, New []types.Value }

func (k *Keys) add(orders types.Orders, change KeyChange) {
	hashed := orders.AppendKey(nil, change.Key)
	if _, repeated := k.index[string(hashed)]; repeated {
		return
	}
	if k.index == nil {
		k.index = map[string]int{}
	}
	k.index[string(hashed)] = len(k.list)
	k.list = append(k.list, change)
	k.size += keyOverhead + len(hashed)
	for _, values := range [...][]types.Value{change.Key, change.New} {
		for _, v := range values {
			k.size += v.Footprint()
		}
	}
}

func pick(table *schema.Table, columns []schema.ColumnID, row []types.Value) []types.Value {
	values := make([]types.Value, len(columns))
	for i, id := range columns {
		values[i] = row[table.Ordinal(id)]
	}
	return values
}

// prefixIn returns the prefix of the keys in which an ordered index's leading columns have the given values.
func (fk foreignKey) prefixIn(table *schema.Table, index *schema.Index, columns []schema.ColumnID, values []types.Value) []byte {
	const usualLength = 32
	key := storage.AppendPrefix(make([]byte, 0, usualLength), table.Database, index.ID)
	for _, column := range index.Columns[:len(columns)] {
		i := slices.Index(columns, column.ID)
		key = storage.AppendKeyColumn(key, column, table.KeyOrder(column), values[i])
	}
	return key
}

// columnOrders returns the orders by which the values of columns are tested for equality.
func columnOrders(table *schema.Table, columns []schema.ColumnID) types.Orders {
	orders := make(types.Orders, len(columns))
	for i, id := range columns {
		column := &table.Columns[table.Ordinal(id)]
		orders[i] = column.Type.EqualityIn(column.Collation)
	}
	return orders
}

// foreignKey is a foreign key as one transaction enforces it.
type foreignKey struct {
	schema.Reference
	tx  *storage.Tx
	env *types.Env
	// Keys are kept and compared in the parent's types.
	toParent, toChild   *keyCast
	orders, childOrders types.Orders
}

func newForeignKey(reference schema.Reference, tx *storage.Tx, env *types.Env) foreignKey {
	toParent, toChild := keyCasts(reference, env)
	return foreignKey{
		Reference: reference, tx: tx, env: env, toParent: toParent, toChild: toChild,
		orders:      columnOrders(reference.Parent, reference.ParentColumns),
		childOrders: columnOrders(reference.Child, reference.Columns),
	}
}

// hasParent locks the parent of a key, and reports whether there is one.
func (fk foreignKey) hasParent(ctx context.Context, key []types.Value) (bool, error) {
	table, index, entry := fk.parentEntry(fk.tx.Catalog(), key)
	if table == nil {
		return false, nil
	}
	if table != fk.Parent {
		if err := fk.tx.LockTable(ctx, table.ID, lock.RowShare); err != nil {
			return false, err
		}
	}
	var locked []byte
	for {
		row, err := rowKeyAt(fk.tx, table, index, entry)
		if err != nil {
			return false, err
		}
		if row == nil || bytes.Equal(row, locked) {
			return fk.stillSees(index, entry, row)
		}
		if err := fk.tx.LockRow(ctx, row, lock.ForKeyShare); err != nil {
			return false, err
		}
		locked = row
	}
}

// stillSees reports whether the transaction's isolation level lets it rely on an entry. row is the key that it leads to, or nil.
func (fk foreignKey) stillSees(index *schema.Index, entry, row []byte) (bool, error) {
	if index.Violated && row != nil {
		entry = slices.Concat(entry, row[storage.PrefixLength:])
	}
	return fk.tx.StillSees(entry, row != nil)
}

// hasParentIn reports whether a view has the parent of a key.
func (fk foreignKey) hasParentIn(view *storage.View, key []types.Value) (bool, error) {
	table, index, entry := fk.parentEntry(view.Catalog, key)
	if table == nil {
		return false, nil
	}
	if index.Violated {
		value, err := firstValue(view, entry)
		return value != nil, err
	}
	value, err := view.Get(entry)
	return value != nil, err
}

// rowKeyAt returns the key of the row that now has an entry of a unique index, or nil.
// In a Violated index, it is the first such row.
func rowKeyAt(tx *storage.Tx, table *schema.Table, index *schema.Index, entry []byte) (_ []byte, err error) {
	var value []byte
	if index.Violated {
		view := tx.LatestView()
		defer view.Close()
		value, err = firstValue(view, entry)
	} else {
		value, err = tx.Current(entry)
	}
	if value == nil {
		return nil, err
	}
	if index == table.Primary() {
		return entry, nil
	}
	return rowKeyOf(table, value), nil
}

// rowKeyOf returns the key of the row that an entry's value leads to.
func rowKeyOf(table *schema.Table, value []byte) []byte {
	return append(storage.AppendPrefix(nil, table.Database, table.Primary().ID), value...)
}

// errFound ends a scan at the first entry.
var errFound = errors.New("found")

// firstValue returns the value of the first key with a prefix, or nil.
func firstValue(view *storage.View, prefix []byte) (first []byte, err error) {
	err = view.Scan(storage.PrefixSpan(prefix), false, func(_, value []byte) error {
		first = bytes.Clone(value)
		return errFound
	})
	if errors.Is(err, errFound) {
		return first, nil
	}
	return nil, err
}

// orphans returns those of keys that have no parent.
func (fk foreignKey) orphans(ctx context.Context, keys *Keys) (*Keys, error) {
	if err := fk.tx.LockTable(ctx, fk.Parent.ID, lock.RowShare); err != nil {
		return nil, err
	}
	orphans := &Keys{}
	for _, change := range keys.list {
		found, err := fk.hasParent(ctx, change.Key)
		if err != nil {
			return nil, err
		}
		if !found {
			orphans.add(fk.orders, change)
		}
	}
	return orphans, nil
}

// forbid fails with the error that newError gives if any child row has one of keys.
func (fk foreignKey) forbid(ctx context.Context, keys *Keys, newError func(foreignKey, []types.Value) error) error {
	if len(keys.list) == 0 {
		return nil
	}
	refuse := func(_ Row, change KeyChange) error { return newError(fk, change.Key) }
	return fk.children(ctx, fk.tx.Catalog(), keys, lock.ForKeyShare, refuse)
}

// verify checks, now or at the commit, that each of keys has a parent or no child.
func (fk foreignKey) verify(ctx context.Context, written *schema.Table, keys *Keys, newError func(foreignKey, []types.Value) error) error {
	if len(keys.list) == 0 {
		return nil
	}
	run := func(ctx context.Context) error {
		current, exists := fk.current()
		if !exists {
			return nil
		}
		if !current.hasTypesOf(fk) { // keys are in the old types
			return Validate(ctx, fk.tx, current.Reference, fk.env)
		}
		orphans, err := current.orphans(ctx, keys)
		if err != nil {
			return err
		}
		return current.forbid(ctx, orphans, newError)
	}
	if !fk.Deferrable {
		return run(ctx)
	}
	check := storage.DeferredCheck{Constraint: fk.Name, Table: written.ID, Initially: fk.InitiallyDeferred, Size: keys.size, Run: run}
	return fk.tx.Check(ctx, check)
}

// current returns the foreign key as it is now, since DDL may have changed it after its check was deferred.
func (fk foreignKey) current() (_ foreignKey, exists bool) {
	catalog := fk.tx.Catalog()
	child, _ := catalog.Object(fk.Child.ID).(*schema.Table)
	if child == nil {
		return fk, false
	}
	for _, reference := range catalog.References(child) {
		sameColumns := slices.Equal(reference.Columns, fk.Columns) && slices.Equal(reference.ParentColumns, fk.ParentColumns)
		if reference.Parent.ID == fk.Parent.ID && sameColumns {
			return newForeignKey(reference, fk.tx, fk.env), true
		}
	}
	return fk, false
}

func (fk foreignKey) hasTypesOf(other foreignKey) bool {
	for i := range fk.Columns {
		_, now := fk.Types(i)
		_, then := other.Types(i)
		if now != then {
			return false
		}
	}
	return true
}

// Validate checks that all rows of a foreign key's table have their parent.
func Validate(ctx context.Context, tx *storage.Tx, reference schema.Reference, env *types.Env) error {
	if err := tx.LockTable(ctx, reference.Parent.ID, lock.RowShare); err != nil {
		return err
	}
	fk := newForeignKey(reference, tx, env)
	decoder := storage.NewWholeRowDecoder(fk.Child)
	row := make([]types.Value, len(fk.Child.Columns))
	view := tx.LatestView()
	defer view.Close()
	return view.Scan(storage.RowSpan(fk.Child), false, func(_, stored []byte) error {
		decoder.Decode(row, stored)
		key, err := fk.keyOf(row)
		if key == nil || err != nil {
			return err
		}
		found, err := fk.hasParentIn(view, key)
		if err != nil || found {
			return cmp.Or(err, context.Cause(ctx))
		}
		return fk.errNoParent(key)
	})
}

// keyOf returns the key that a child's row must find a parent for, or nil.
func (fk foreignKey) keyOf(row []types.Value) ([]types.Value, error) {
	key := pick(fk.Child, fk.Columns, row)
	if !slices.ContainsFunc(key, types.Value.IsNull) {
		return fk.toParent.apply(key)
	}
	if fk.MatchFull && slices.ContainsFunc(key, func(v types.Value) bool { return !v.IsNull() }) {
		return nil, fk.childError().WithDetail("MATCH FULL does not allow mixing of null and nonnull key values.")
	}
	return nil, nil
}
