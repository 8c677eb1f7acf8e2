package storage

import (
	"bytes"
	"sync"

	"github.com/cockroachdb/pebble"
)

// maxKeyCache holds, for each index, an upper bound on its keys. That spares the search
// for a duplicate when keys come in rising order, as most do.
type maxKeyCache struct {
	mu      sync.RWMutex
	byIndex map[indexPrefix]maxKey
}

type maxKey struct {
	key []byte
	// since is the commit from which the bound holds.
	since int64
	// known is set once the index's last key has been read. Until then, key covers only the writes since start-up.
	known bool
}

// update raises the bounds for a commit. It must precede any read of that commit.
func (c *maxKeyCache) update(set *WriteSet, bulk *bulk) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, span := range set.dropped {
		if len(span.Start) == PrefixLength && bytes.Equal(span.End, PrefixEnd(span.Start)) {
			delete(c.byIndex, indexPrefix(span.Start))
		}
	}
	if bulk != nil {
		for _, last := range bulk.last {
			c.raise(indexPrefix(last), last)
		}
	}
	for i, w := range set.Writes { // which are in order
		if len(w.Key) < PrefixLength {
			continue
		}
		lastOfIndex := i+1 == len(set.Writes) || !bytes.HasPrefix(set.Writes[i+1].Key, w.Key[:PrefixLength])
		if lastOfIndex {
			c.raise(indexPrefix(w.Key), w.Key)
		}
	}
}

func (c *maxKeyCache) raise(index indexPrefix, key []byte) {
	if top := c.byIndex[index]; bytes.Compare(key, top.key) > 0 {
		top.key = append(top.key[:0], key...)
		c.byIndex[index] = top
	}
}

// above reports whether a key is sure to be missing from a snapshot. Its index must not be dropped meanwhile.
func (c *maxKeyCache) above(key []byte, at *Snapshot) (bool, error) {
	index := indexPrefix(key)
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
	c.byIndex[index] = maxKey{key: c.byIndex[index].key, since: at.Seq, known: true}
	return false, nil
}
