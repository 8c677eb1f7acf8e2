package storage

import (
	"bytes"
	"cmp"
	"context"
	"encoding/binary"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/tidwall/btree"

	"github.com/eddydb/eddy/sql/types"
	"github.com/eddydb/eddy/storage/lock"
)

// A unique key is guarded by a lock, as rows that conflict have the same key. Rows that overlap do not. So a writer declares
// each as an intent, where others can search for it until its transaction ends. An intent has a lock of its own to wait on,
// and lasts exactly as long as that, which covers savepoints and deadlocks.

// MaxIntentBytes bounds a transaction's intents. Past it, one intent stands for all its further rows in an index,
// and the index's other writers wait for the transaction to end.
const MaxIntentBytes = 8 << 20

// intentOverhead estimates what an intent takes beyond its keys and its values.
const intentOverhead = 200

// Intent is a row that a transaction is adding to the index of an exclusion constraint.
type Intent struct {
	// Keys are where others find it. There is at least one, and all are in one index.
	Keys   [][]byte
	Values []types.Value
	// Rivals holds a key of each intent that Conflicts with it.
	Rivals    []Span
	Conflicts func(other []types.Value) bool
}

// declared is an intent in the store.
type declared struct {
	tx   *Tx
	keys [][]byte
	// values is nil if it stands for any row. Its key is then the index's prefix.
	values []types.Value
	serial uint64
	lock   []byte
	// mark is the transaction's LockMark before the intent's lock, and total the bytes of its intents up to this one.
	mark, total int
}

type intentEntry struct {
	key []byte
	*declared
}

// intentTable holds the intents of all open transactions.
type intentTable struct {
	mu      sync.Mutex
	entries *btree.BTreeG[intentEntry]
	// serial numbers intents in the order in which they were declared.
	serial uint64
	// locks counts the names that their locks have had.
	locks atomic.Uint64
}

// Declare records an intent, once no other transaction has one that conflicts with it. The caller must then look for
// conflicts in a LatestView. It lasts until the transaction unlocks to an earlier LockMark.
func (tx *Tx) Declare(ctx context.Context, intent Intent) error {
	for {
		mark := tx.LockMark()
		_, rival, err := tx.declare(ctx, intent, false)
		if rival == nil || err != nil {
			return err
		}
		tx.UnlockTo(mark)
		if err := tx.await(ctx, rival); err != nil {
			return err
		}
	}
}

// DeclareDeferred records an intent at once. If others conflict with it, it returns a function that waits for their
// transactions, and otherwise nil. Whoever declares a conflicting intent later has to wait for this one.
func (tx *Tx) DeclareDeferred(ctx context.Context, intent Intent) (await func(context.Context) error, err error) {
	serial, rival, err := tx.declare(ctx, intent, true)
	if rival == nil || err != nil {
		return nil, err
	}
	return func(ctx context.Context) error {
		table := &tx.store.intents
		for {
			table.mu.Lock()
			rival := table.rivalOf(tx, intent, serial)
			table.mu.Unlock()
			if rival == nil {
				return nil
			}
			if err := tx.await(ctx, rival); err != nil {
				return err
			}
		}
	}, nil
}

// declare looks for a rival and, if there is none or regardless is set, records the intent in the same step.
func (tx *Tx) declare(ctx context.Context, intent Intent, regardless bool) (serial uint64, rival *declared, err error) {
	own, err := tx.newIntent(ctx, intent)
	if err != nil {
		return 0, nil, err
	}
	table := &tx.store.intents
	table.mu.Lock()
	defer table.mu.Unlock()
	table.serial++
	rival = table.rivalOf(tx, intent, table.serial)
	if own != nil && (rival == nil || regardless) {
		own.serial = table.serial
		for _, key := range own.keys {
			table.entries.Set(intentEntry{key, own})
		}
		tx.intents = append(tx.intents, own)
	}
	return table.serial, rival, nil
}

// newIntent takes the memory and the lock of an intent. It returns nil if one that stands for any row covers it.
func (tx *Tx) newIntent(ctx context.Context, intent Intent) (*declared, error) {
	own := &declared{tx: tx, keys: intent.Keys, values: intent.Values, mark: tx.LockMark()}
	if len(tx.intents) > 0 {
		own.total = tx.intents[len(tx.intents)-1].total
	}
	if own.total >= MaxIntentBytes {
		prefix := intent.Keys[0][:PrefixLength]
		for _, earlier := range slices.Backward(tx.intents) {
			if earlier.values != nil {
				break
			}
			if bytes.Equal(earlier.keys[0], prefix) {
				return nil, nil
			}
		}
		own.keys = [][]byte{prefix}
		own.values = nil
	}
	own.total += intentOverhead + types.NewRecord(own.values).Footprint()
	for _, key := range own.keys {
		own.total += len(key)
	}
	if more := own.total - tx.intentBytes; more > 0 {
		tx.intentBytes = own.total
		if err := tx.Reserve(more); err != nil {
			return nil, err
		}
	}
	own.lock = binary.BigEndian.AppendUint64([]byte{'i'}, tx.store.intents.locks.Add(1))
	return own, tx.Lock(ctx, own.lock)
}

// rivalOf returns another transaction's intent that conflicts with one, and was declared before a serial number, or nil.
func (t *intentTable) rivalOf(tx *Tx, intent Intent, before uint64) (rival *declared) {
	if t.entries == nil {
		t.entries = btree.NewBTreeGOptions(intentEntry.less, btree.Options{NoLocks: true})
	}
	if t.entries.Len() == 0 {
		return nil
	}
	search := func(span Span) {
		t.entries.Ascend(intentEntry{span.Start, &declared{}}, func(e intentEntry) bool {
			if rival != nil || !span.Contains(e.key) {
				return false
			}
			if e.tx != tx && e.serial < before && (e.values == nil || intent.Conflicts(e.values)) {
				rival = e.declared
			}
			return true
		})
	}
	prefix := slices.Clip(intent.Keys[0][:PrefixLength])
	search(Span{prefix, append(prefix, 0)})
	for _, span := range intent.Rivals {
		search(span)
	}
	return rival
}

func (e intentEntry) less(other intentEntry) bool {
	return cmp.Or(bytes.Compare(e.key, other.key), cmp.Compare(e.serial, other.serial)) < 0
}

// await returns once an intent has been withdrawn.
func (tx *Tx) await(ctx context.Context, rival *declared) error {
	defer tx.UnlockTo(tx.LockMark())
	return tx.LockRow(ctx, rival.lock, lock.ForShare)
}

// withdrawIntents removes those whose locks were taken since a mark. It must precede their release.
func (tx *Tx) withdrawIntents(mark int) {
	kept := len(tx.intents)
	for kept > 0 && tx.intents[kept-1].mark >= mark {
		kept--
	}
	if kept == len(tx.intents) {
		return
	}
	table := &tx.store.intents
	table.mu.Lock()
	defer table.mu.Unlock()
	for _, own := range tx.intents[kept:] {
		for _, key := range own.keys {
			table.entries.Delete(intentEntry{key, own})
		}
	}
	tx.intents = slices.Delete(tx.intents, kept, len(tx.intents))
}
