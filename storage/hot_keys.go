package storage

import (
	"bytes"
	"hash/maphash"
	"sync"
	"sync/atomic"
)

const (
	// maxHotEntry bounds a key and value that hotKeys keeps.
	maxHotEntry = 512
	// cacheBytesPerHotKey sizes hotKeys, which so takes at most about a seventh of the cache's size.
	cacheBytesPerHotKey = 4096
)

// hotKeys answers for the keys that are read again and again, at a fraction of the cost of a
// search in Pebble. It has only the newest value of each, and knows since when that holds.
type hotKeys struct {
	seed  maphash.Seed
	slots []hotSlot
	// invalidated holds, by the last byte of an index's ID, the last commit that changed a whole span of
	// such an index. Entries from before that commit are stale.
	invalidated [256]atomic.Int64
}

// hotSlot serves the keys of some hashes, one at a time.
type hotSlot struct {
	sync.Mutex
	// written is the last commit that wrote any of them.
	written int64
	// missed is the hash of the last key that missed. A key is cached once it misses twice in a row.
	missed uint64

	// entry is a key, and then its value as of the commit since and all later ones.
	entry     []byte
	keyLength int32
	absent    bool
	since     int64
}

func newHotKeys(cacheSize int64) *hotKeys {
	return &hotKeys{seed: maphash.MakeSeed(), slots: make([]hotSlot, max(1, cacheSize/cacheBytesPerHotKey))}
}

func (h *hotKeys) lock(hash uint64) *hotSlot {
	slot := &h.slots[hash%uint64(len(h.slots))]
	slot.Lock()
	return slot
}

// get returns a key's value as of a commit, from read if need be.
func (h *hotKeys) get(key []byte, seq int64, read func(key []byte) ([]byte, error)) ([]byte, error) {
	if len(key) < PrefixLength {
		return read(key)
	}
	hash := maphash.Bytes(h.seed, key)
	invalidated := h.invalidated[key[PrefixLength-1]].Load()
	slot := h.lock(hash)
	if slot.has(key) && invalidated <= slot.since && slot.since <= seq {
		defer slot.Unlock()
		return slot.value(), nil
	}
	again := slot.missed == hash
	slot.missed = hash
	slot.Unlock()
	value, err := read(key)
	if again && err == nil {
		slot.Lock()
		defer slot.Unlock()
		if since := max(slot.written, invalidated); since <= seq {
			slot.keep(key, value, since)
		}
	}
	return value, err
}

// MayHaveChanged is true if a commit after seq has written a row's key, and seldom otherwise.
func (s *Store) MayHaveChanged(key []byte, seq int64) bool {
	h := s.folder.hot
	slot := h.lock(maphash.Bytes(h.seed, key))
	defer slot.Unlock()
	return max(slot.written, h.invalidated[key[PrefixLength-1]].Load()) > seq
}

// write and invalidate must precede any read of their commit. A nil value deletes.

func (h *hotKeys) write(key, value []byte, seq int64) {
	slot := h.lock(maphash.Bytes(h.seed, key))
	defer slot.Unlock()
	slot.written = seq
	if slot.has(key) {
		slot.entry = nil
		slot.keep(key, value, seq)
	}
}

func (h *hotKeys) invalidate(span Span, seq int64) {
	if index := span.Start[:PrefixLength]; bytes.Compare(span.End, PrefixEnd(index)) <= 0 {
		h.invalidated[index[PrefixLength-1]].Store(seq)
		return
	}
	for i := range h.invalidated {
		h.invalidated[i].Store(seq)
	}
}

func (s *hotSlot) has(key []byte) bool {
	return s.entry != nil && bytes.Equal(s.entry[:s.keyLength], key)
}

func (s *hotSlot) value() []byte {
	if s.absent {
		return nil
	}
	return s.entry[s.keyLength:len(s.entry):len(s.entry)]
}

func (s *hotSlot) keep(key, value []byte, since int64) {
	if size := len(key) + len(value); size <= maxHotEntry {
		s.entry = append(append(make([]byte, 0, size), key...), value...)
		s.keyLength = int32(len(key))
		s.absent = value == nil
		s.since = since
	}
}
