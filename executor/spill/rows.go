package spill

import (
	"github.com/eddydb/eddy/sql/memory"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
)

// chunkRows is how many rows share one allocation.
const chunkRows = 256

// Rows is a list of rows of one width. The first are in memory, and those that did not fit are in a file.
type Rows struct {
	space  Space
	memory memory.Account
	width  int
	count  int
	// chunks holds the first inMemory rows.
	chunks   [][]types.Value
	inMemory int
	// file holds the others, and is nil until there is one.
	file *rowFile
}

// NewRows returns an empty list.
func NewRows(space Space) Rows { return Rows{space: space, memory: space.Memory.Account()} }

// Len returns the number of rows.
func (r *Rows) Len() int { return r.count }

// Append adds a copy of row.
func (r *Rows) Append(row []types.Value) error {
	r.width = len(row)
	if r.file == nil && r.memory.TryGrow(Footprint(row)) {
		r.keep(row)
		return nil
	}
	if r.file == nil {
		r.file = newRowFile(r.space, r.width)
	}
	if err := r.file.append(row); err != nil {
		return err
	}
	r.count++
	return nil
}

func (r *Rows) keep(row []types.Value) {
	chunk := r.inMemory / chunkRows
	if chunk == len(r.chunks) {
		size := chunkRows * r.width
		if chunk == 0 { // most lists are short, so the first chunk grows as it is filled
			size = 0
		}
		r.chunks = append(r.chunks, make([]types.Value, 0, size))
	}
	r.chunks[chunk] = append(r.chunks[chunk], row...)
	r.inMemory++
	r.count++
}

// At returns the row at a position, from 0. The caller must not change it, and may keep it until Reset or Close.
// If the file cannot be read, At calls sqlerr.Abort.
func (r *Rows) At(position int) []types.Value {
	if position >= r.inMemory {
		return r.spilledAt(position)
	}
	start := position % chunkRows * r.width
	return r.chunks[position/chunkRows][start : start+r.width]
}

func (r *Rows) spilledAt(position int) []types.Value {
	row, err := r.file.at(position - r.inMemory)
	if err != nil {
		sqlerr.Abort(err)
	}
	return row
}

// Reset empties the list, and keeps a little memory for the next rows.
func (r *Rows) Reset() {
	if len(r.chunks) > 0 {
		clear(r.chunks[0])
		clear(r.chunks[1:])
		r.chunks[0] = r.chunks[0][:0]
		r.chunks = r.chunks[:1]
	}
	if r.file != nil {
		r.file.close()
		r.file = nil
	}
	r.count = 0
	r.inMemory = 0
	r.memory.Shrink(r.memory.Used())
}

// Close empties the list and gives back all that it holds.
func (r *Rows) Close() {
	r.chunks = nil
	r.Reset()
	r.memory.Release()
}
