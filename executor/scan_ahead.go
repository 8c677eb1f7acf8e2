package executor

import (
	"bytes"
	"context"
	"errors"
	"runtime"
	"slices"
	"sync"

	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/sql/functions"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/types"
	"github.com/eddydb/eddy/storage"
)

// Once a scan has proved long, reader goroutines decode and filter the rest of its rows, a piece of the span each. The scan
// takes their rows in order, and an error only after the rows before it, so the result is that of a serial scan.
const (
	// rowsBeforeReaders is also about the length of a piece.
	rowsBeforeReaders = 8192
	maxReaders        = 4
	// A reader is at most chunksAhead chunks ahead within its piece. Two more are being filled and being read.
	chunksAhead  = 8
	chunksInUse  = chunksAhead + 2
	maxChunkSize = 128 << 10
)

var errLongScan = errors.New("the scan is long")

// chunk is rows that have passed the filter. The last of a piece tells what has gone wrong, if anything.
type chunk struct {
	values   []types.Value
	rows     int
	last     bool
	err      error
	panicked any
}

// mayBeLong reports whether the scan reads one span of rows, forwards, with a filter that needs nothing but the row.
func (s *scanner) mayBeLong() bool {
	return s.single && s.Access.Index == s.Table.Primary() && !s.Access.Point() && !s.Access.Reverse && s.Table.ID != schema.Changes.ID &&
		plan.UsageOf(s.Filter...).Volatility <= functions.Stable && !slices.ContainsFunc(s.Filter, hasSubquery)
}

func hasSubquery(e *plan.Expr) bool {
	return e.Query != nil || slices.ContainsFunc(e.Args, hasSubquery)
}

// long is run for a scan that mayBeLong, of whose rows the operators above need some columns.
func (s *scanner) long(columns layout) operator {
	return func(f *frame, emit func() error) error {
		span, possible, err := s.onlySpan(f)
		if !possible {
			return err
		}
		var rest []byte
		rows := 0
		err = f.view.Scan(span, false, func(key, stored []byte) error {
			rows++
			if rows > rowsBeforeReaders {
				rest = bytes.Clone(key)
				return errLongScan
			}
			if ok, err := s.load(f, key, stored); !ok {
				return err
			}
			return emit()
		})
		if rest == nil {
			return err
		}
		pieces, err := f.view.Split(span, rest)
		if err != nil {
			return err
		}
		return s.gather(f, pieces, columns, emit)
	}
}

// reader reads every so many pieces.
type reader struct {
	*frame
	chunkSize int
	chunks    chan chunk
	// spent brings back the room of chunks that have been used, and can hold all that there are.
	spent chan []types.Value
}

func (s *scanner) gather(f *frame, pieces []storage.Span, columns layout, emit func() error) error {
	ctx, stop := context.WithCancel(f.Context.Cancel)
	readers := make([]reader, min(maxReaders, runtime.NumCPU(), len(pieces)))
	account := f.Memory.Account()
	defer account.Release()
	chunkSize := maxChunkSize
	for !account.TryGrow(len(readers) * chunksInUse * chunkSize) {
		chunkSize /= 2
	}
	var reading sync.WaitGroup
	defer func() {
		stop()
		reading.Wait()
		for _, r := range readers {
			f.Context.ClockRead = f.Context.ClockRead || r.Context.ClockRead
			r.release()
		}
	}()
	for i := range readers {
		readers[i] = reader{f.fork(ctx), chunkSize, make(chan chunk, chunksAhead), make(chan []types.Value, chunksInUse)}
		reading.Go(func() {
			for piece, ok := i, true; ok && piece < len(pieces); piece += len(readers) {
				ok = readers[i].read(s, pieces[piece], columns)
			}
		})
	}
	for piece := range pieces {
		if err := readers[piece%len(readers)].yield(f, columns, emit); err != nil {
			return err
		}
	}
	return nil
}

// read reports whether it got through a piece.
func (r reader) read(s *scanner, piece storage.Span, columns layout) (ok bool) {
	var next chunk
	defer func() {
		next.panicked = recover()
		next.last = true
		ok = r.send(next) == nil && next.err == nil && next.panicked == nil
	}()
	size := 0
	next.values = r.room()
	next.err = r.view.Rescan(piece, func(key, stored []byte) error {
		if ok, err := s.load(r.frame, key, stored); !ok {
			return err
		}
		next.values = columns.save(r.frame, next.values)
		next.rows++
		for _, v := range next.values[len(next.values)-len(columns):] {
			size += v.Footprint()
		}
		if size < r.chunkSize {
			return nil
		}
		err := r.send(next)
		next = chunk{values: r.room()}
		size = 0
		return err
	})
	return true
}

func (r reader) room() []types.Value {
	select {
	case values := <-r.spent:
		return values[:0]
	default:
		return nil
	}
}

func (r reader) send(c chunk) error {
	select {
	case r.chunks <- c:
		return nil
	case <-r.Context.Cancel.Done():
		return context.Cause(r.Context.Cancel)
	}
}

// yield emits the rows of the reader's next piece.
func (r reader) yield(f *frame, columns layout, emit func() error) error {
	for {
		var c chunk
		select {
		case c = <-r.chunks:
		case <-f.Context.Cancel.Done():
			return context.Cause(f.Context.Cancel)
		}
		for row := range c.rows {
			columns.restore(f, c.values[row*len(columns):])
			if err := f.step(); err != nil {
				return err
			}
			if err := emit(); err != nil {
				return err
			}
		}
		r.spent <- c.values
		if c.panicked != nil {
			panic(c.panicked)
		}
		if c.last {
			return c.err
		}
	}
}
