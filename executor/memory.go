package executor

import (
	"encoding/binary"

	"github.com/eddydb/eddy/executor/spill"
	"github.com/eddydb/eddy/sql/types"
)

// These estimate what is held beside the values themselves.
const (
	// entryOverhead is for a row, or for a key of a hash table.
	entryOverhead = 56
	// accumulatorSize is for one aggregate's state in one group.
	accumulatorSize = 96
	// emptyMapSize is for a hash table with room for its first few keys.
	emptyMapSize = 256
)

// rowSize estimates the memory of a row that has an allocation of its own.
func rowSize(row []types.Value) int { return entryOverhead + spill.Footprint(row) }

// keySize estimates the memory of a key in a hash table.
func keySize(key []byte) int { return entryOverhead + len(key) }

// space returns where the statement's operators keep their data.
func (f *frame) space() spill.Space {
	return spill.Space{Memory: f.Memory, Disk: f.view, Cancel: f.Context.Cancel}
}

// release gives back all that outlasts one operator, and ends the WITH queries that were not read to their end.
// It must be called at the end of each run, before the frame's view is closed.
func (f *frame) release() {
	for _, m := range f.memos {
		if m.state != nil {
			m.state.close()
		}
	}
	clear(f.memos)
	if f.written != nil {
		f.written.Close()
		f.written = nil
	}
	f.closeWrites()
	if f.large != nil {
		f.large.memory.Release()
		f.large = nil
	}
}

// appendPosition appends a key by which a spill.Sorter puts rows back in their order of arrival.
func appendPosition(dst []byte, position int64) []byte {
	return binary.BigEndian.AppendUint64(dst, uint64(position))
}

// yieldSorted emits the rows of a sorter.
func (f *frame) yieldSorted(columns layout, rows *spill.Sorter, emit func() error) error {
	return rows.Each(func(row []types.Value) error { return f.yield(columns, row, emit) })
}
