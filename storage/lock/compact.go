package lock

import (
	"hash/maphash"
	"slices"
)

const (
	entriesPerChunk = 512
	modeBits        = 8
)

var hashSeed = maphash.MakeSeed()

// hashName returns 56 bits, which leaves room for a Mode in one word.
func hashName(name string) uint64 { return maphash.String(hashSeed, name) >> modeBits }

// compactSet holds the locks of a large transaction in 13 to 19 bytes each, whatever the length of their names.
//
// A lock is stored as its name's hash and its mode, and has no resource unless another owner also holds it or waits for
// it. Two names with one hash count as one. That can make a request wait needlessly, about once in 10^10 while millions
// of locks are held, and can never let it pass a holder.
//
// Only the owner's requests change the locks in a set, and they do so under the Manager's mutex.
type compactSet struct {
	// chunks lists the locks in order of acquisition, each as a hash above a mode.
	chunks []*[entriesPerChunk]uint64
	count  int
	index  hashIndex
	// linked has, by hash, the resources in which the owner is listed for a lock of this set.
	linked map[uint64][]*resource
}

// hashIndex is a table with linear probing, whose length is a power of two. A slot is 0 if it is empty. Otherwise its
// low bits hold a lock's position plus one, and the rest hold bits of its hash, which spare most probes a look at the lock.
type hashIndex []uint32

func (x hashIndex) mask() uint32 { return uint32(len(x) - 1) }

// tag returns the bits of a slot that come from a hash.
func (x hashIndex) tag(hash uint64) uint32 { return uint32(hash>>24) &^ x.mask() }

// find returns the first slot, on the probe sequence of a hash, that has a value.
func (x hashIndex) find(hash uint64, value uint32) *uint32 {
	i := uint32(hash) & x.mask()
	for x[i] != value {
		i = (i + 1) & x.mask()
	}
	return &x[i]
}

func (x hashIndex) insert(hash uint64, position int) {
	*x.find(hash, 0) = x.tag(hash) | uint32(position+1)
}

// removeLast undoes the latest insert. No other lock's probe sequence can pass through its slot, so that is simply emptied.
func (x hashIndex) removeLast(hash uint64, position int) {
	*x.find(hash, x.tag(hash)|uint32(position+1)) = 0
}

// indexLength returns the length of an index that so many locks fill to at most three quarters.
func indexLength(current, locks int) int {
	if locks > current/4*3 {
		return max(2*current, entriesPerChunk)
	}
	return current
}

// len returns 0 for a nil set.
func (c *compactSet) len() int {
	if c == nil {
		return 0
	}
	return c.count
}

// size returns the bytes that the set takes with room for one more lock.
func (c *compactSet) size() int {
	chunks := c.count/entriesPerChunk + 1
	return chunks*entriesPerChunk*8 + indexLength(len(c.index), c.count+1)*4
}

func (c *compactSet) at(position int) (hash uint64, mode Mode) {
	entry := c.chunks[position/entriesPerChunk][position%entriesPerChunk]
	return entry >> modeBits, Mode(entry)
}

// modes returns those in which a name with some hash is held.
func (c *compactSet) modes(hash uint64) (held Mode) {
	mask := c.index.mask()
	for i := uint32(hash) & mask; c.index[i] != 0; i = (i + 1) & mask {
		slot := c.index[i]
		if slot&^mask != c.index.tag(hash) {
			continue
		}
		if found, mode := c.at(int(slot&mask) - 1); found == hash {
			held |= mode
		}
	}
	return held
}

// push adds a lock. It must follow Manager.makeRoom.
func (c *compactSet) push(hash uint64, mode Mode) {
	if c.count == len(c.chunks)*entriesPerChunk {
		c.chunks = append(c.chunks, new([entriesPerChunk]uint64))
	}
	c.chunks[c.count/entriesPerChunk][c.count%entriesPerChunk] = hash<<modeBits | uint64(mode)
	c.index.insert(hash, c.count)
	c.count++
}

// pop removes the latest lock, and returns its hash.
func (c *compactSet) pop() uint64 {
	c.count--
	hash, _ := c.at(c.count)
	c.index.removeLast(hash, c.count)
	if c.count%entriesPerChunk == 0 {
		c.chunks = slices.Delete(c.chunks, len(c.chunks)-1, len(c.chunks))
	}
	return hash
}

func (c *compactSet) link(hash uint64, r *resource) { c.linked[hash] = append(c.linked[hash], r) }

func (c *compactSet) unlink(r *resource) {
	hash := hashName(r.name)
	c.linked[hash] = slices.DeleteFunc(c.linked[hash], func(other *resource) bool { return other == r })
	if len(c.linked[hash]) == 0 {
		delete(c.linked, hash)
	}
}

// makeRoom must precede each request. It gives an owner a compactSet once its other locks fill its working set, and
// keeps that set's index large enough. It takes the mutex only to put a finished index in place.
func (m *Manager) makeRoom(owner *Owner) {
	set := owner.compact
	if set == nil {
		if owner.anyOrder || owner.heldBytes < owner.Memory.Pool().WorkingSet() {
			return
		}
		set = &compactSet{linked: map[uint64][]*resource{}}
	}
	length := indexLength(len(set.index), set.count+1)
	if length == len(set.index) {
		return
	}
	index := make(hashIndex, length)
	for position := range set.count {
		hash, _ := set.at(position)
		index.insert(hash, position)
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	set.index = index
	if owner.compact == nil {
		owner.compact = set
		m.compactOwners = append(m.compactOwners, owner)
	}
}

// addCompactHolders completes a new resource, so that the rest of the Manager need not know of compact sets.
func (m *Manager) addCompactHolders(r *resource) {
	if len(m.compactOwners) == 0 {
		return
	}
	hash := hashName(r.name)
	for _, owner := range m.compactOwners {
		if modes := owner.compact.modes(hash); modes != 0 {
			r.holders = append(r.holders, holder{owner: owner, modes: modes, compact: modes})
			owner.compact.link(hash, r)
		}
	}
}

// releaseCompact releases all but the first keep locks of an owner's set, and drops the set if that is all of them.
func (m *Manager) releaseCompact(owner *Owner, keep int) {
	for owner.compact.count > keep {
		m.mu.Lock()
		for range min(releaseBatch, owner.compact.count-keep) {
			m.releaseLatest(owner)
		}
		m.mu.Unlock()
	}
	if keep == 0 {
		m.mu.Lock()
		defer m.mu.Unlock()
		m.compactOwners = slices.DeleteFunc(m.compactOwners, func(other *Owner) bool { return other == owner })
		owner.compact = nil
	}
}

func (m *Manager) releaseLatest(owner *Owner) {
	hash := owner.compact.pop()
	for _, r := range slices.Clone(owner.compact.linked[hash]) {
		released := r.holders[r.indexOf(owner)].compact &^ owner.compact.modes(hash)
		r.revoke(owner, released)
		m.wakeOrRemove(r)
	}
}
