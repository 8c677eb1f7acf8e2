package spill

import (
	"context"

	"github.com/eddydb/eddy/sql/memory"
	"github.com/eddydb/eddy/sql/types"
	"github.com/eddydb/eddy/storage"
)

// Disk makes scratch files. A storage.Store is one, and so is a storage.View.
type Disk interface {
	NewScratch() (*storage.Scratch, error)
}

// Space is where a container keeps its data. Without a Memory it never spills, and needs no Disk.
type Space struct {
	Memory *memory.Pool
	Disk   Disk
	// Cancel interrupts a Sorter, and a Map that is growing its file.
	Cancel context.Context
}

// The bounds of a buffer for reading or writing a file.
const (
	minBuffer = 64
	maxBuffer = 64 << 10
)

// bufferSize returns the size of a buffer of which count fit in a working set.
func (s Space) bufferSize(count int) int {
	return min(max(s.Memory.WorkingSet()/count, minBuffer), maxBuffer)
}

// Footprint estimates the memory that values take.
func Footprint(values []types.Value) int {
	bytes := 0
	for _, v := range values {
		bytes += v.Footprint()
	}
	return bytes
}

// appendValues is types.AppendStoredRow without its limit on the whole, which is for a table's rows.
func appendValues(dst []byte, values []types.Value) []byte {
	for _, v := range values {
		dst = append(dst, types.AppendStored(dst[len(dst):], v)...)
	}
	return dst
}

// appender writes to the end of a file.
type appender struct{ file *storage.Scratch }

func (a appender) Write(data []byte) (int, error) {
	if err := a.file.Append(data); err != nil {
		return 0, err
	}
	return len(data), nil
}

// discard removes a file, which may be nil. The next start removes any that this fails to.
func discard(file *storage.Scratch) {
	if file != nil {
		_ = file.Close()
	}
}
