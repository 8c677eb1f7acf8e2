package spill

import (
	"bufio"
	"bytes"
	"container/heap"
	"encoding/binary"
	"errors"
	"io"
	"slices"

	"github.com/eddydb/eddy/storage"
)

// run is a sorted part of a file, in which each record follows its length.
type run struct{ start, end int64 }

// runFile is runs, one after another. Its zero value is empty.
type runFile struct {
	file *storage.Scratch
	runs []run
	// out is the run that is being written.
	out *bufio.Writer
}

func (f *runFile) startRun(space Space) error {
	if f.file == nil {
		file, err := space.Disk.NewScratch()
		if err != nil {
			return err
		}
		f.file = file
	}
	f.runs = append(f.runs, run{start: f.file.Size()})
	f.out = bufio.NewWriterSize(appender{f.file}, space.bufferSize(4))
	return nil
}

func (f *runFile) write(record []byte) error {
	length := binary.AppendUvarint(f.out.AvailableBuffer(), uint64(len(record)))
	if _, err := f.out.Write(length); err != nil {
		return err
	}
	_, err := f.out.Write(record)
	return err
}

func (f *runFile) endRun() error {
	err := f.out.Flush()
	f.out = nil
	f.runs[len(f.runs)-1].end = f.file.Size()
	return err
}

// runReader stands on one record of a run.
type runReader struct {
	in *bufio.Reader
	// number is the run's place among those that are merged. Of equal keys, the earlier run's comes first.
	number           int
	record, key, row []byte
	prefix           keyPrefix
}

// advance reads the next record, and reports whether there was one.
func (r *runReader) advance() (bool, error) {
	length, err := binary.ReadUvarint(r.in)
	if errors.Is(err, io.EOF) {
		return false, nil
	}
	if err != nil {
		return false, err
	}
	r.record = slices.Grow(r.record[:0], int(length))[:length]
	if _, err := io.ReadFull(r.in, r.record); err != nil {
		return false, err
	}
	r.key, r.row = splitRecord(r.record)
	r.prefix = prefixOf(r.key)
	return true, nil
}

// merger is a heap of the runs that have records left. The first stands on the least record.
type merger []*runReader

func (m *merger) start(file *storage.Scratch, runs []run, buffer int) error {
	*m = nil
	for i, span := range runs {
		r := &runReader{in: bufio.NewReaderSize(file.Section(span.start, span.end), buffer), number: i}
		found, err := r.advance()
		if err != nil {
			return err
		}
		if found {
			heap.Push(m, r)
		}
	}
	return nil
}

func (m *merger) next() error {
	found, err := (*m)[0].advance()
	if found {
		heap.Fix(m, 0)
	} else {
		heap.Pop(m)
	}
	return err
}

// Len, Less, Swap, Push and Pop implement heap.Interface.

func (m *merger) Len() int { return len(*m) }

func (m *merger) Less(i, j int) bool {
	a := (*m)[i]
	b := (*m)[j]
	if a.prefix != b.prefix {
		return a.prefix.less(b.prefix)
	}
	order := bytes.Compare(a.key, b.key)
	return order < 0 || order == 0 && a.number < b.number
}

func (m *merger) Swap(i, j int) {
	runs := *m
	runs[i], runs[j] = runs[j], runs[i]
}

func (m *merger) Push(reader any) { *m = append(*m, reader.(*runReader)) }

func (m *merger) Pop() any {
	last := (*m)[len(*m)-1]
	*m = (*m)[:len(*m)-1]
	return last
}
