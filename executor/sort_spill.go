package executor

import (
	"bufio"
	"cmp"
	"encoding/binary"
	"errors"
	"io"
	"slices"

	"github.com/tidwall/btree"

	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/sql/types"
	"github.com/eddydb/eddy/storage"
)

// spillBuffer is how much of a file is written at a time, and the most that is read.
const spillBuffer = 256 << 10

// spill is sorted runs of rows in a file, each row after its length.
type spill struct {
	file *storage.Scratch
	ends []int64
}

func (s *spill) add(f *frame, rows []sortedRow) (err error) {
	var data, stored []byte
	for i := 0; err == nil && i < len(rows); i++ {
		stored = types.AppendStoredRow(stored[:0], rows[i].values)
		data = append(binary.AppendUvarint(data, uint64(len(stored))), stored...)
		if len(data) >= spillBuffer || i == len(rows)-1 {
			err = cmp.Or(f.step(), s.file.Append(data))
			data = data[:0]
		}
	}
	s.ends = append(s.ends, s.file.Size())
	return err
}

// runReader is a run and its next row, whose arrival is the run's number.
type runReader struct {
	sortedRow
	in     *bufio.Reader
	stored []byte
}

// advance returns io.EOF at the end of the run.
func (r *runReader) advance() error {
	length, err := binary.ReadUvarint(r.in)
	if err != nil {
		return err
	}
	r.stored = slices.Grow(r.stored[:0], int(length))[:length]
	if _, err = io.ReadFull(r.in, r.stored); err == nil {
		r.values = types.DecodeStoredRow(r.values[:0], r.stored)
	}
	return err
}

// merge yields all rows in order, each for the length of the call, with buffers of about so much memory.
func (s *spill) merge(keys []plan.SortKey, memory int, emit func([]types.Value) error) error {
	heads := btree.NewBTreeGOptions(func(a, b *runReader) bool { return compareSorted(keys, a.sortedRow, b.sortedRow) < 0 },
		btree.Options{NoLocks: true})
	advance := func(r *runReader) error {
		err := r.advance()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err == nil {
			heads.Set(r)
		}
		return err
	}
	var start int64
	for i, end := range s.ends {
		in := bufio.NewReaderSize(s.file.Section(start, end), min(spillBuffer, memory/len(s.ends)))
		if err := advance(&runReader{sortedRow: sortedRow{arrival: i}, in: in}); err != nil {
			return err
		}
		start = end
	}
	for r, ok := heads.PopMin(); ok; r, ok = heads.PopMin() {
		if err := emit(r.values); err != nil {
			return err
		}
		if err := advance(r); err != nil {
			return err
		}
	}
	return nil
}
