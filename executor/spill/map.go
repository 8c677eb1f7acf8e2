package spill

import "github.com/eddydb/eddy/sql/memory"

// mapEntrySize estimates what an entry in memory takes beyond its key's bytes.
const mapEntrySize = 56

// Map takes keys to numbers. A key that was never put has 0. The first keys are in memory, and those that did not fit are
// in a hash table on disk, where each use costs a read. Work that can wait for all of its input is faster with a Sorter.
type Map struct {
	space    Space
	memory   memory.Account
	inMemory map[string]int
	onDisk   *hashFile // nil until a key does not fit
}

// NewMap returns an empty map.
func NewMap(space Space) Map {
	return Map{space: space, memory: space.Memory.Account(), inMemory: map[string]int{}}
}

// Get returns a key's number.
func (m *Map) Get(key []byte) (int, error) {
	number, found := m.inMemory[string(key)]
	if found || m.onDisk == nil {
		return number, nil
	}
	s, err := m.onDisk.find(key)
	return s.number, err
}

// Has reports whether a key's number is other than 0.
func (m *Map) Has(key []byte) (bool, error) {
	number, err := m.Get(key)
	return number != 0, err
}

// Put sets a key's number.
func (m *Map) Put(key []byte, number int) error {
	if m.onDisk == nil {
		return m.putInMemory(key, number)
	}
	if _, found := m.inMemory[string(key)]; found {
		m.inMemory[string(key)] = number
		return nil
	}
	s, err := m.onDisk.find(key)
	if err != nil {
		return err
	}
	return m.onDisk.store(s, number)
}

// Insert is for a Map that serves as a set. It gives a key the number 1, and reports whether the key is new.
func (m *Map) Insert(key []byte) (bool, error) {
	if _, found := m.inMemory[string(key)]; found {
		return false, nil
	}
	if m.onDisk == nil {
		return true, m.putInMemory(key, 1)
	}
	s, err := m.onDisk.find(key)
	if err != nil || s.number != 0 {
		return false, err
	}
	return true, m.onDisk.store(s, 1)
}

// putInMemory keeps a key even if its memory is refused. All later keys then go to disk, so that none is in both places.
func (m *Map) putInMemory(key []byte, number int) (err error) {
	before := len(m.inMemory)
	m.inMemory[string(key)] = number
	size := len(key) + mapEntrySize
	if len(m.inMemory) == before || m.memory.TryGrow(size) {
		return nil
	}
	m.memory.Record(size + bucketSize)
	m.onDisk, err = newHashFile(m.space)
	return err
}

// Close gives back all that the map holds.
func (m *Map) Close() {
	if m.onDisk != nil {
		discard(m.onDisk.file)
	}
	m.memory.Release()
	m.inMemory = nil
	m.onDisk = nil
}
