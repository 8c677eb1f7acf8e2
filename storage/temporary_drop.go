package storage

import (
	"bytes"
	"errors"
)

// maxListedDrop is the most keys that dropping temporary objects deletes one by one.
const maxListedDrop = 1024

var errTooManyKeys = errors.New("too many keys to list")

// listDroppedKeys lets a commit delete the keys of small temporary objects one by one. After each range deletion, the next
// read by anybody has Pebble sort all such deletions in its memtable again, so a loop of them would slow the whole store.
// The list is exact because no other transaction writes to the objects.
func (tx *Tx) listDroppedKeys(set *WriteSet) error {
	if len(set.dropped) == 0 {
		return nil
	}
	view := tx.store.LatestView()
	defer view.Close()
	keys := [][]byte{}
	for _, span := range set.dropped {
		err := view.Scan(span, false, func(key, _ []byte) error {
			if len(keys) == maxListedDrop {
				return errTooManyKeys
			}
			keys = append(keys, bytes.Clone(key))
			return nil
		})
		if errors.Is(err, errTooManyKeys) {
			return nil
		}
		if err != nil {
			return err
		}
	}
	set.droppedKeys = keys
	return nil
}
