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

// A foreign key holds under concurrency through the parent's row lock. A child takes
// it ForKeyShare before it relies on the row, and whoever removes the key holds it
// ForUpdate before looking for children. Both then read the latest commit.

// Keys is a set of values of a foreign key, in order of arrival.
type Keys struct {
	list  []KeyChange
	index map[string]int
}

// KeyChange is a key and, if an update has replaced it, the New one.
type KeyChange struct{ Key, New []types.Value }

func hashKey(dst []byte, key []types.Value) []byte {
	for _, v := range key {
		dst = types.AppendKey(dst, v)
	}
	return dst
}

func (k *Keys) add(change KeyChange) {
	hashed := hashKey(nil, change.Key)
	if _, repeated := k.index[string(hashed)]; repeated {
		return
	}
	if k.index == nil {
		k.index = map[string]int{}
	}
	k.index[string(hashed)], k.list = len(k.list), append(k.list, change)
}

func pick(table *schema.Table, columns []schema.ColumnID, row []types.Value) []types.Value {
	values := make([]types.Value, len(columns))
	for i, id := range columns {
		values[i] = row[table.Ordinal(id)]
	}
	return values
}

// prefixIn returns the start of the keys of an index that leads with columns, which have values.
func prefixIn(table *schema.Table, index *schema.Index, columns []schema.ColumnID, values []types.Value) []byte {
	key := storage.AppendPrefix(nil, table.Database, index.ID)
	for _, column := range index.Columns[:len(columns)] {
		key = storage.AppendKeyColumn(key, column, values[slices.Index(columns, column.ID)])
	}
	return key
}

// link is a foreign key as one transaction enforces it.
type link struct {
	schema.Reference
	tx  *storage.Tx
	env *types.Env
	// Keys are kept and compared in the parent's types.
	toParent, toChild *keyCast
}

func newLink(reference schema.Reference, tx *storage.Tx, env *types.Env) link {
	toParent, toChild := keyCasts(reference, env)
	return link{reference, tx, env, toParent, toChild}
}

// hasParent locks the parent of a key, and reports whether there is one.
func (l link) hasParent(ctx context.Context, key []types.Value) (bool, error) {
	index := l.Parent.UniqueIndex(l.ParentColumns)
	entry := prefixIn(l.Parent, index, l.ParentColumns, key)
	for locked := []byte(nil); ; {
		row, err := rowKeyAt(l.tx, l.Parent, index, entry)
		if err != nil {
			return false, err
		}
		if row == nil || bytes.Equal(row, locked) {
			return l.stillSees(index, entry, row)
		}
		if err := l.tx.LockRow(ctx, row, lock.ForKeyShare); err != nil {
			return false, err
		}
		locked = row
	}
}

// stillSees reports whether the transaction may rely on the entry that leads to a row, which may be nil.
func (l link) stillSees(index *schema.Index, entry, row []byte) (bool, error) {
	if index.Violated && row != nil {
		entry = slices.Concat(entry, row[storage.PrefixLength:])
	}
	return l.tx.StillSees(entry, row != nil)
}

// hasParentIn reports whether a view has the parent of a key.
func (l link) hasParentIn(view *storage.View, key []types.Value) (bool, error) {
	index := l.Parent.UniqueIndex(l.ParentColumns)
	entry := prefixIn(l.Parent, index, l.ParentColumns, key)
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

// firstValue returns that of the first key with a prefix, or nil.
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

// children visits the latest version of each row that has one of keys, locked in mode.
func (l link) children(ctx context.Context, keys *Keys, mode lock.Mode, visit func(Row, KeyChange) error) error {
	if err := l.tx.LockTable(ctx, l.Child.ID, lock.RowShare); err != nil {
		return err
	}
	decoder := storage.NewWholeRowDecoder(l.Child)
	var hashed []byte
	match := func(key, stored []byte) (Row, int, bool) {
		row := Row{Key: key, Stored: stored, Values: make([]types.Value, len(l.Child.Columns))}
		decoder.Decode(row.Values, stored)
		values, err := l.toParent.apply(pick(l.Child, l.Columns, row.Values))
		if err != nil { // no parent can have a key that does not fit its type
			return row, 0, false
		}
		hashed = hashKey(hashed[:0], values)
		i, ok := keys.index[string(hashed)]
		return row, i, ok
	}
	for {
		view := l.tx.LatestView()
		var candidates [][]byte
		err := l.search(ctx, view, keys, func(key, stored []byte) {
			if stored != nil {
				if _, _, ok := match(key, stored); !ok {
					return
				}
			}
			candidates = append(candidates, bytes.Clone(key))
		})
		view.Close()
		for i := 0; err == nil && i < len(candidates); i++ {
			err = l.tx.LockRow(ctx, candidates[i], mode)
		}
		if err != nil {
			return err
		}
		if l.tx.Store().Activity(l.Child.ID).Rekeyed > view.Seq() { // one may have moved meanwhile
			continue
		}
		for _, key := range candidates {
			stored, err := l.tx.Current(key)
			if stored != nil {
				if row, i, ok := match(key, stored); ok {
					err = visit(row, keys.list[i])
				}
			}
			if err != nil {
				return err
			}
		}
		return nil
	}
}

// search finds rows that may have one of keys: through an index, without their stored
// form, or else in one pass over the table for all of them.
func (l link) search(ctx context.Context, view *storage.View, keys *Keys, found func(key, stored []byte)) error {
	rows := storage.AppendPrefix(nil, l.Child.Database, l.Child.Primary().ID)
	i := slices.IndexFunc(l.Child.Indexes, func(index schema.Index) bool { return l.toParent == nil && index.Leads(l.Columns) })
	spans := []storage.Span{storage.PrefixSpan(rows)}
	if i >= 0 {
		spans = spans[:0]
		for _, change := range keys.list {
			spans = append(spans, storage.PrefixSpan(prefixIn(l.Child, &l.Child.Indexes[i], l.Columns, change.Key)))
		}
	}
	for _, span := range spans {
		err := view.Scan(span, false, func(key, value []byte) error {
			if i > 0 {
				key = append(rows[:storage.PrefixLength], value...)
				value = nil
			}
			found(key, value)
			return context.Cause(ctx)
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// orphans returns those of keys that have no parent.
func (l link) orphans(ctx context.Context, keys *Keys) (*Keys, error) {
	if err := l.tx.LockTable(ctx, l.Parent.ID, lock.RowShare); err != nil {
		return nil, err
	}
	orphans := &Keys{}
	for _, change := range keys.list {
		if found, err := l.hasParent(ctx, change.Key); err != nil {
			return nil, err
		} else if !found {
			orphans.add(change)
		}
	}
	return orphans, nil
}

// forbid fails with the error that blame gives if any row has one of keys.
func (l link) forbid(ctx context.Context, keys *Keys, blame func(link, []types.Value) error) error {
	if len(keys.list) == 0 {
		return nil
	}
	return l.children(ctx, keys, lock.ForKeyShare, func(_ Row, change KeyChange) error { return blame(l, change.Key) })
}

// verify checks, now or at the commit, that each of keys has a parent or no child.
func (l link) verify(ctx context.Context, written *schema.Table, keys *Keys, blame func(link, []types.Value) error) error {
	if len(keys.list) == 0 {
		return nil
	}
	run := func(ctx context.Context) error {
		current, exists := l.current()
		if !exists {
			return nil
		}
		if !current.hasTypesOf(l) { // keys are in the old types
			return Validate(ctx, l.tx, current.Reference, l.env)
		}
		orphans, err := current.orphans(ctx, keys)
		if err != nil {
			return err
		}
		return current.forbid(ctx, orphans, blame)
	}
	if !l.Deferrable {
		return run(ctx)
	}
	return l.tx.Check(ctx, storage.DeferredCheck{Constraint: l.Name, Table: written.ID, Initially: l.InitiallyDeferred, Run: run})
}

// current returns the foreign key as it is after any DDL since it was put off.
func (l link) current() (_ link, exists bool) {
	catalog := l.tx.Catalog()
	child, _ := catalog.Object(l.Child.ID).(*schema.Table)
	if child == nil {
		return l, false
	}
	for _, reference := range catalog.References(child) {
		if reference.Parent.ID == l.Parent.ID && slices.Equal(reference.Columns, l.Columns) && slices.Equal(reference.ParentColumns, l.ParentColumns) {
			return newLink(reference, l.tx, l.env), true
		}
	}
	return l, false
}

func (l link) hasTypesOf(other link) bool {
	for i := range l.Columns {
		_, now := l.Types(i)
		if _, then := other.Types(i); now != then {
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
	l := newLink(reference, tx, env)
	decoder, row := storage.NewWholeRowDecoder(l.Child), make([]types.Value, len(l.Child.Columns))
	view := tx.LatestView()
	defer view.Close()
	return view.Scan(storage.RowSpan(l.Child), false, func(_, stored []byte) error {
		decoder.Decode(row, stored)
		key, err := l.keyOf(row)
		if key == nil || err != nil {
			return err
		}
		if found, err := l.hasParentIn(view, key); err != nil || found {
			return cmp.Or(err, context.Cause(ctx))
		}
		return l.errNoParent(key)
	})
}

// keyOf returns the key that a child's row must find a parent for, or nil.
func (l link) keyOf(row []types.Value) ([]types.Value, error) {
	key := pick(l.Child, l.Columns, row)
	if !slices.ContainsFunc(key, types.Value.IsNull) {
		return l.toParent.apply(key)
	}
	if l.MatchFull && slices.ContainsFunc(key, func(v types.Value) bool { return !v.IsNull() }) {
		return nil, l.childError().WithDetail("MATCH FULL does not allow mixing of null and nonnull key values.")
	}
	return nil, nil
}
