package storage

import (
	"bytes"
	"context"

	"github.com/eddydb/eddy/storage/lock"
)

// Current returns the latest value of a locked key, whatever the isolation level.
func (tx *Tx) Current(key []byte) ([]byte, error) {
	tx.placeAdditions()
	latest := tx.store.Latest()
	defer latest.Release()
	return tx.own.over(latest, key)
}

// WroteSince reports whether the transaction has changed a key since it made a view.
func (tx *Tx) WroteSince(view *View, key []byte) (bool, error) {
	now, written, err := tx.own.get(key, nil)
	if err != nil {
		return false, err
	}
	then, wasWritten, err := view.own.get(key, nil)
	return written != wasWritten || !bytes.Equal(now, then), err
}

// Lock takes an exclusive lock on a key, until the end of the transaction.
func (tx *Tx) Lock(ctx context.Context, key []byte) error {
	return tx.store.locks.Acquire(ctx, &tx.owner, key, lock.ForUpdate)
}

// LockRow locks the key of a row, or of an entry, until the end of the transaction.
func (tx *Tx) LockRow(ctx context.Context, key []byte, mode lock.Mode) error {
	return tx.store.locks.Acquire(ctx, &tx.owner, key, mode)
}

// TryLockRow is LockRow if no holder is in the way, and otherwise reports false.
func (tx *Tx) TryLockRow(key []byte, mode lock.Mode) bool {
	return tx.store.locks.TryOvertake(&tx.owner, key, mode)
}

// seen returns a key's value in the snapshot that the transaction keeps.
func (tx *Tx) seen(key []byte) ([]byte, error) { return tx.own.over(tx.snapshot, key) }

// CheckUnchanged fails a transaction that keeps a snapshot in which a key does not
// have its current value.
func (tx *Tx) CheckUnchanged(key, current []byte) error {
	if tx.snapshot == nil {
		return nil
	}
	seen, err := tx.seen(key)
	if err == nil && !bytes.Equal(seen, current) {
		return ErrConcurrentUpdate
	}
	return err
}

// StillSees reports whether the transaction may rely on a key, given whether it now exists.
func (tx *Tx) StillSees(key []byte, exists bool) (bool, error) {
	if tx.snapshot == nil {
		return exists, nil
	}
	seen, err := tx.seen(key)
	if seen != nil && !exists {
		return false, ErrConcurrentUpdate
	}
	return seen != nil, err
}

// Holds reports whether the transaction has locked a key.
func (tx *Tx) Holds(key []byte) bool {
	return tx.store.locks.Holds(&tx.owner, key, lock.ForNoKeyUpdate|lock.ForUpdate)
}

// IsFree reports whether a locked key that must be unique can be taken.
func (tx *Tx) IsFree(key []byte) (bool, error) {
	current, err := tx.currentOfNew(key)
	if err != nil || tx.snapshot == nil {
		return current == nil, err
	}
	seen, err := tx.seen(key)
	switch {
	case current == nil && seen != nil: // the snapshot would hold the key twice
		return false, ErrConcurrentUpdate
	case current != nil && seen == nil && tx.reads != nil && tx.reads.contains(key):
		return false, errReadChanged
	}
	return current == nil, err
}

// currentOfNew is Current for a key that is expected to be missing.
func (tx *Tx) currentOfNew(key []byte) ([]byte, error) {
	if value, found, err := tx.own.get(key, &tx.path); found || err != nil {
		return value, err
	}
	latest := tx.store.Latest()
	defer latest.Release()
	if above, err := tx.store.maxKeys.above(key, latest); above || err != nil {
		return nil, err
	}
	return latest.get(key)
}

// LockMark returns a mark for UnlockTo.
func (tx *Tx) LockMark() int { return tx.owner.Held() }

// UnlockTo releases the locks taken since a mark, under which nothing may have been written.
func (tx *Tx) UnlockTo(mark int) {
	tx.withdrawIntents(mark)
	tx.store.locks.ReleaseTo(&tx.owner, mark)
	tx.recentLocks = recentLocks{}
}

// LockOwner returns the transaction as locks know it.
func (tx *Tx) LockOwner() *lock.Owner { return &tx.owner }
