package storage

import (
	"context"
	"fmt"
	"slices"

	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/storage/lock"
)

// Catalog returns the catalog that the transaction's next View would have, if
// nothing were committed before then.
func (tx *Tx) Catalog() *schema.Catalog {
	if tx.snapshot != nil {
		return tx.overlay(tx.snapshot.Catalog)
	}
	return tx.overlay(tx.store.Catalog())
}

// LatestCatalog is Catalog as if the transaction kept no snapshot. Privileges go by it.
func (tx *Tx) LatestCatalog() *schema.Catalog {
	latest := tx.store.Catalog()
	if tx.snapshot == nil || tx.snapshot.Catalog == latest || !tx.HasDefinitions() {
		return tx.overlay(latest)
	}
	return latest.With(tx.definitions...)
}

// HasDefinitions reports whether the transaction has changed the catalog.
func (tx *Tx) HasDefinitions() bool { return len(tx.definitions) > 0 }

// overlay returns a committed catalog with the transaction's definitions.
func (tx *Tx) overlay(base *schema.Catalog) *schema.Catalog {
	if len(tx.definitions) == 0 {
		return base
	}
	if tx.base == base {
		return tx.overlaid
	}
	if changes, ok := tx.othersChanges(base); ok {
		tx.overlaid = tx.overlaid.With(changes...)
	} else {
		tx.overlaid = base.With(tx.definitions...)
	}
	tx.base = base
	return tx.overlaid
}

// othersChanges returns what has been committed between the last overlay's base and another. Applying that to
// the overlay saves a long migration from applying all its definitions again whenever anybody else commits DDL.
// It reports false if that would give another result: for an object that both have changed, or for a type,
// which With would make anew.
func (tx *Tx) othersChanges(base *schema.Catalog) (changes []schema.Change, ok bool) {
	if tx.base == nil {
		return nil, false
	}
	for change := range base.ChangesSince(tx.base) {
		if tx.overlaid.Object(change.ID) != tx.base.Object(change.ID) || schema.IsType(change.Object) {
			return nil, false
		}
		changes = append(changes, change)
	}
	return changes, true
}

// LockTable locks a table until the end of the transaction. A transaction that
// keeps its snapshot may only read a table that has been redefined since.
func (tx *Tx) LockTable(ctx context.Context, id schema.ID, mode lock.Mode) error {
	if wanted := (tableLock{id, mode}); !slices.Contains(tx.recentLocks[:], wanted) {
		if err := tx.store.locks.Acquire(ctx, &tx.owner, catalogKey(id), mode); err != nil {
			return err
		}
		copy(tx.recentLocks[1:], tx.recentLocks[:])
		tx.recentLocks[0] = wanted
	}
	if mode > lock.RowShare && tx.snapshot != nil && tx.snapshot.Catalog.Object(id) != tx.store.Catalog().Object(id) {
		return ErrConcurrentUpdate
	}
	return nil
}

type tableLock struct {
	table schema.ID
	mode  lock.Mode
}

// recentLocks has some of the table locks that a transaction holds, which a function's statements ask for again and again.
type recentLocks [8]tableLock

// TryLockTable takes a table's lock if that needs no wait, and otherwise reports false.
// LockTable, which then does not wait, must follow before the table is used.
func (tx *Tx) TryLockTable(id schema.ID, mode lock.Mode) bool {
	return tx.store.locks.TryAcquire(&tx.owner, catalogKey(id), mode)
}

// OwnsTable reports whether no other transaction can be using a table.
func (tx *Tx) OwnsTable(id schema.ID) bool {
	return tx.HasDefinitions() && tx.store.locks.Holds(&tx.owner, catalogKey(id), lock.AccessExclusive)
}

// ClaimName reports whether a name is free, having waited for any other
// transaction that is giving or taking it. It stays so for this transaction.
func (tx *Tx) ClaimName(ctx context.Context, name schema.Name) (free bool, err error) {
	if err := tx.Lock(ctx, fmt.Appendf(nil, "n%d\x00%s\x00%s", name.Database, name.Schema, name.Name)); err != nil {
		return false, err
	}
	if tx.Catalog().Lookup(name) != nil {
		return false, nil
	}
	holder := tx.store.Catalog().Lookup(name)
	if holder != nil && tx.IsNewer(holder) {
		return false, ErrConcurrentUpdate
	}
	return true, nil
}

// Define creates or replaces an object, which the transaction has locked. Storage
// that the old definition had and the new one lacks is dropped.
func (tx *Tx) Define(ctx context.Context, object schema.Object) error {
	return tx.change(ctx, schema.Change{ID: object.Head().ID, Object: object})
}

// DefineAll creates objects whose types may be one another's, in any order.
func (tx *Tx) DefineAll(ctx context.Context, objects []schema.Object) error {
	changes := make([]schema.Change, len(objects))
	for i, object := range objects {
		changes[i] = schema.Change{ID: object.Head().ID, Object: object}
	}
	linked := tx.Catalog().With(changes...)
	for _, change := range changes {
		if err := tx.Define(ctx, linked.Object(change.ID)); err != nil {
			return err
		}
	}
	return nil
}

// Drop removes an object, which the transaction has locked, with its storage.
func (tx *Tx) Drop(ctx context.Context, id schema.ID) error {
	return tx.change(ctx, schema.Change{ID: id})
}

// DropAll locks objects, and drops those that are then still there.
func (tx *Tx) DropAll(ctx context.Context, objects []schema.Object) error {
	for _, object := range objects {
		id := object.Head().ID
		if err := tx.LockTable(ctx, id, lock.AccessExclusive); err != nil {
			return err
		}
		if tx.Catalog().Object(id) == nil {
			continue
		}
		if err := tx.Drop(ctx, id); err != nil {
			return err
		}
	}
	return nil
}

func (tx *Tx) change(ctx context.Context, change schema.Change) error {
	old := tx.Catalog().Object(change.ID)
	if err := tx.moveNames(ctx, old, change.Object); err != nil {
		return err
	}
	before, err := encodeObject(old)
	if err != nil {
		return err
	}
	after, err := encodeObject(change.Object)
	if err != nil {
		return err
	}
	if after == nil && change.ID < schema.FirstUserID {
		after = []byte(tombstone)
	}
	if err := tx.Write(Write{Key: catalogKey(change.ID), Old: before, Value: after}); err != nil {
		return err
	}
	if old != nil {
		tx.dropStorage(old, change.Object)
	}
	if tx.HasDefinitions() && tx.base != nil {
		tx.overlaid = tx.overlaid.With(change)
	} else {
		tx.base = nil
	}
	tx.definitions = append(tx.definitions, change)
	for _, object := range []schema.Object{old, change.Object} {
		if object != nil && !object.Head().Temporary() {
			tx.definesPermanent = true
		}
	}
	return nil
}

// moveNames locks the names that an object gives up and claims those it takes.
func (tx *Tx) moveNames(ctx context.Context, old, object schema.Object) error {
	had := slices.Collect(schema.Names(old))
	has := slices.Collect(schema.Names(object))
	for _, name := range had {
		if !slices.Contains(has, name) {
			if _, err := tx.ClaimName(ctx, name); err != nil {
				return err
			}
		}
	}
	for i, name := range has {
		free := slices.Contains(had, name)
		if !free {
			var err error
			free, err = tx.ClaimName(ctx, name)
			if err != nil {
				return err
			}
		}
		if !free || slices.Contains(has[:i], name) {
			return sqlerr.New(sqlerr.DuplicateTable, "relation \"%s\" already exists", name.Name)
		}
	}
	return nil
}

func (tx *Tx) dropStorage(old, object schema.Object) {
	var kept []schema.ID
	if object != nil {
		kept = object.Storage()
	}
	for _, id := range old.Storage() {
		if slices.Contains(kept, id) {
			continue
		}
		if table, ok := old.(*schema.Table); ok && id == table.Primary().ID {
			tx.emptied = append(tx.emptied, table.ID)
		}
		span := IDSpan(old.Head().Database, id)
		tx.dropped = append(tx.dropped, span)
		if old.Head().Temporary() {
			tx.droppedTemporary++
		}
		tx.placeAdditions()
		tx.own.spilled = tx.own.spilled.without(span)
		for w := range tx.Writes(span) {
			tx.own.recent.Delete(w)
			tx.count(w.Key, -w.size())
		}
	}
}

// KeepDatabaseFor keeps a database from being dropped while the transaction works for a session on a node.
// DROP DATABASE itself waits only for the sessions of the leader.
func (tx *Tx) KeepDatabaseFor(ctx context.Context, node string, database schema.ID) error {
	if node == tx.store.Node() {
		return nil
	}
	if err := tx.LockTable(ctx, database, lock.AccessShare); err != nil || tx.Catalog().Object(database) != nil {
		return err
	}
	return sqlerr.New(sqlerr.InvalidCatalogName, "the database has been dropped")
}

// DropDatabase drops the keys that a database has left once its objects are gone: its log.
func (tx *Tx) DropDatabase(database schema.ID) {
	tx.dropped = append(tx.dropped, Span{AppendPrefix(nil, database, 0), AppendPrefix(nil, database+1, 0)})
}

// IsNewer reports whether a committed definition is one that the transaction's kept snapshot lacks.
func (tx *Tx) IsNewer(object schema.Object) bool {
	return tx.snapshot != nil && tx.snapshot.Catalog.Object(object.Head().ID) != object
}
