package storage

import (
	"bytes"
	"sync"

	"github.com/cockroachdb/pebble"
)

// ceilings knows of each index a key above which it has none. That spares the search
// for a duplicate when keys come in rising order, as most do.
type ceilings struct {
	mu      sync.RWMutex
	byIndex map[rowPrefix]ceiling
}

type ceiling struct {
	key []byte
	// since is the commit from which it holds. Before that is known, it covers only the keys
	// written since start-up.
	since int64
	known bool
}

// follow must precede any read of the commit that makes the writes.
func (c *ceilings) follow(set *WriteSet, bulk *bulk) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, span := range set.dropped {
		if len(span.Start) == PrefixLength && bytes.Equal(span.End, PrefixEnd(span.Start)) {
			delete(c.byIndex, rowPrefix(span.Start))
		}
	}
	if bulk != nil {
		for _, last := range bulk.last {
			c.raise(rowPrefix(last), last)
		}
	}
	for i, w := range set.Writes { // which are in order
		if len(w.Key) >= PrefixLength && (i+1 == len(set.Writes) || !bytes.HasPrefix(set.Writes[i+1].Key, w.Key[:PrefixLength])) {
			c.raise(rowPrefix(w.Key), w.Key)
		}
	}
}

func (c *ceilings) raise(index rowPrefix, key []byte) {
	if top := c.byIndex[index]; bytes.Compare(key, top.key) > 0 {
		top.key = append(top.key[:0], key...)
		c.byIndex[index] = top
	}
}

// above reports whether a key is sure to be missing from a snapshot. Its index must not be dropped meanwhile.
func (c *ceilings) above(key []byte, at *Snapshot) (bool, error) {
	index := rowPrefix(key)
	c.mu.RLock()
	top := c.byIndex[index]
	above := top.since <= at.Seq && bytes.Compare(key, top.key) > 0
	c.mu.RUnlock()
	if top.known {
		return above, nil
	}
	span := PrefixSpan(index[:])
	iterator, err := at.data.NewIter(&pebble.IterOptions{LowerBound: span.Start, UpperBound: span.End})
	if err != nil {
		return false, readError(err)
	}
	var last []byte
	if iterator.Last() {
		last = bytes.Clone(iterator.Key())
	}
	if err := iterator.Close(); err != nil {
		return false, readError(err)
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.raise(index, last)
	c.byIndex[index] = ceiling{c.byIndex[index].key, at.Seq, true}
	return false, nil
}
