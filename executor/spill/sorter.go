package spill

import (
	"bytes"
	"cmp"
	"context"
	"encoding/binary"
	"slices"
	"unsafe"

	"github.com/eddydb/eddy/sql/memory"
	"github.com/eddydb/eddy/sql/types"
)

const (
	// maxBatchSize bounds what is sorted at once, which cannot be cancelled. Larger batches would be no faster.
	maxBatchSize = 32 << 20
	// minFanIn is how many runs can be merged at once within a working set.
	minFanIn  = 64
	entrySize = int(unsafe.Sizeof(entry{}))
)

// Sorter sorts rows by keys that compare as bytes, and keeps those with equal keys in the order in which they were added.
// It is for data that has already proved too large: it always goes through a file.
//
// Call Add for each row and then Sort. While Valid, Key and Row describe the current row, and Next moves on.
type Sorter struct {
	space  Space
	memory memory.Account

	// batch has the records that are not yet in a run, and entries has one for each.
	batch   []byte
	entries []entry
	// stored is the row that was last added.
	stored []byte
	// largest is the size of the largest record.
	largest int

	runs   runFile
	merger merger
	row    []types.Value
	steps  uint
}

// entry is a record of the batch.
type entry struct {
	prefix keyPrefix
	offset uint32
	length uint32
}

// keyPrefix is the first 16 bytes of a key, padded with zeros. It settles most comparisons without a look at the records.
type keyPrefix struct{ high, low uint64 }

const prefixLength = 16

func prefixOf(key []byte) keyPrefix {
	var padded [prefixLength]byte
	copy(padded[:], key)
	return keyPrefix{binary.BigEndian.Uint64(padded[:]), binary.BigEndian.Uint64(padded[8:])}
}

func (p keyPrefix) less(other keyPrefix) bool {
	return p.high < other.high || p.high == other.high && p.low < other.low
}

// splitRecord takes a record apart. It is the length of a key, the key, and a stored row.
func splitRecord(record []byte) (key, row []byte) {
	length, width := binary.Uvarint(record)
	rest := record[width:]
	return rest[:length], rest[length:]
}

// NewSorter returns an empty sorter.
func NewSorter(space Space) *Sorter { return &Sorter{space: space, memory: space.Memory.Account()} }

// Add copies a key and a row.
func (s *Sorter) Add(key []byte, row []types.Value) error {
	s.stored = appendValues(s.stored[:0], row)
	size := binary.MaxVarintLen32 + len(key) + len(s.stored)
	if len(s.entries) == cap(s.entries) || len(s.batch)+size > cap(s.batch) {
		if err := s.makeRoom(size); err != nil {
			return err
		}
	}
	offset := len(s.batch)
	s.batch = binary.AppendUvarint(s.batch, uint64(len(key)))
	s.batch = append(s.batch, key...)
	s.batch = append(s.batch, s.stored...)
	s.entries = append(s.entries, entry{prefix: prefixOf(key), offset: uint32(offset), length: uint32(len(s.batch) - offset)})
	s.largest = max(s.largest, size)
	return nil
}

// makeRoom doubles the batch or, if that is refused, writes it as a run and starts another.
func (s *Sorter) makeRoom(size int) error {
	batchCap := 2*len(s.batch) + size
	entriesCap := 2*len(s.entries) + 1
	total := batchCap + entriesCap*entrySize
	growth := total - s.memory.Used()
	switch {
	case len(s.entries) == 0:
		s.memory.Record(growth)
	case total > maxBatchSize || !s.memory.TryGrow(growth):
		if err := s.writeRun(); err != nil {
			return err
		}
		return s.makeRoom(size)
	}
	s.batch = append(make([]byte, 0, batchCap), s.batch...)
	s.entries = append(make([]entry, 0, entriesCap), s.entries...)
	return nil
}

func (s *Sorter) record(e entry) []byte { return s.batch[e.offset:][:e.length] }

func (s *Sorter) compare(a, b entry) int {
	if a.prefix.less(b.prefix) {
		return -1
	}
	if a.prefix != b.prefix {
		return 1
	}
	aKey, _ := splitRecord(s.record(a))
	bKey, _ := splitRecord(s.record(b))
	return cmp.Or(bytes.Compare(aKey, bKey), cmp.Compare(a.offset, b.offset))
}

// writeRun moves the batch to the file, in order.
func (s *Sorter) writeRun() error {
	if err := context.Cause(s.space.Cancel); err != nil {
		return err
	}
	slices.SortFunc(s.entries, s.compare)
	if err := s.runs.startRun(s.space); err != nil {
		return err
	}
	for _, e := range s.entries {
		if err := s.runs.write(s.record(e)); err != nil {
			return err
		}
	}
	s.batch = nil
	s.entries = nil
	s.memory.Release()
	return s.runs.endRun()
}

// Sort ends the adding, and moves to the first row.
func (s *Sorter) Sort() error {
	if len(s.entries) > 0 {
		if err := s.writeRun(); err != nil {
			return err
		}
	}
	s.stored = nil
	fanIn, buffer := s.reserveBuffers()
	for len(s.runs.runs) > fanIn {
		if err := s.mergePass(fanIn, buffer); err != nil {
			return err
		}
	}
	return s.merger.start(s.runs.file, s.runs.runs, buffer)
}

// reserveBuffers takes the memory for merging. It returns how many runs to read at once, and the size of each one's buffer.
func (s *Sorter) reserveBuffers() (fanIn, buffer int) {
	fanIn = len(s.runs.runs)
	buffer = maxBuffer
	for !s.memory.TryGrow(fanIn * (buffer + s.largest)) {
		switch {
		case buffer/2 >= s.space.bufferSize(minFanIn):
			buffer /= 2
		case fanIn > 2:
			fanIn = (fanIn + 1) / 2
		default:
			s.memory.Record(fanIn * (buffer + s.largest))
			return fanIn, buffer
		}
	}
	return fanIn, buffer
}

// mergePass replaces each fanIn runs that follow each other with one.
func (s *Sorter) mergePass(fanIn, buffer int) error {
	source := s.runs
	defer discard(source.file)
	s.runs = runFile{}
	for group := range slices.Chunk(source.runs, fanIn) {
		if err := s.merger.start(source.file, group, buffer); err != nil {
			return err
		}
		if err := s.writeMerged(); err != nil {
			return err
		}
	}
	return nil
}

func (s *Sorter) writeMerged() error {
	if err := s.runs.startRun(s.space); err != nil {
		return err
	}
	for s.Valid() {
		if err := s.runs.write(s.merger[0].record); err != nil {
			return err
		}
		if err := s.Next(); err != nil {
			return err
		}
	}
	return s.runs.endRun()
}

// Valid reports whether there is a current row.
func (s *Sorter) Valid() bool { return len(s.merger) > 0 }

// Key returns the current key, which lasts until Next.
func (s *Sorter) Key() []byte { return s.merger[0].key }

// HasKey reports whether there is a current row, and it has this key.
func (s *Sorter) HasKey(key []byte) bool { return s.Valid() && bytes.Equal(s.Key(), key) }

// Row decodes the current row. The slice is overwritten by the next call, but its values may be kept.
func (s *Sorter) Row() []types.Value {
	s.row = types.DecodeStoredRow(s.row[:0], s.merger[0].row)
	return s.row
}

// Next moves to the next row, unless the Space has been cancelled.
func (s *Sorter) Next() error {
	s.steps++
	if s.steps%64 == 0 && s.space.Cancel.Err() != nil {
		return context.Cause(s.space.Cancel)
	}
	return s.merger.next()
}

// Each sorts, and passes each row to emit.
func (s *Sorter) Each(emit func([]types.Value) error) error {
	if err := s.Sort(); err != nil {
		return err
	}
	for s.Valid() {
		if err := emit(s.Row()); err != nil {
			return err
		}
		if err := s.Next(); err != nil {
			return err
		}
	}
	return nil
}

// Close gives back all that the sorter holds. It does nothing to a nil one.
func (s *Sorter) Close() {
	if s == nil {
		return
	}
	discard(s.runs.file)
	s.memory.Release()
	*s = Sorter{space: s.space, memory: s.memory}
}
