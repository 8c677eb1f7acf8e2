package storage

import (
	"cmp"
	"encoding/binary"
	"slices"
)

// The entries of an inverted index come in no order, and many for each row. Putting each in a large tree as it comes misses the
// processor's caches at every level. So they wait in a list, and go in sorted once something might read, delete or save them.

// Add is Write for a key that the transaction does not see. Until it is deleted, only Current and views may read it.
func (tx *Tx) Add(key, value []byte) error {
	tx.writes++
	w := Write{Key: key, Value: value}
	tx.additions = append(tx.additions, w)
	tx.count(key, w.size())
	return tx.reserveOrSpill()
}

// placeAdditions moves the additions to the write buffer.
func (tx *Tx) placeAdditions() {
	if len(tx.additions) == 0 {
		return
	}
	// Only speed depends on the order, so it goes by the 16 bytes from the index's ID on, and then by arrival.
	type rank struct {
		high, low uint64
		position  int
	}
	const idOffset = PrefixLength - 4
	ranks := make([]rank, len(tx.additions))
	for i, w := range tx.additions {
		var start [16]byte
		copy(start[:], w.Key[idOffset:])
		ranks[i] = rank{binary.BigEndian.Uint64(start[:]), binary.BigEndian.Uint64(start[8:]), i}
	}
	slices.SortFunc(ranks, func(a, b rank) int {
		switch {
		case a.high != b.high:
			return cmp.Compare(a.high, b.high)
		case a.low != b.low:
			return cmp.Compare(a.low, b.low)
		}
		return a.position - b.position
	})
	for _, r := range ranks {
		w := tx.additions[r.position]
		tx.count(w.Key, -w.size())
		tx.put(w)
	}
	tx.additions = nil
}
