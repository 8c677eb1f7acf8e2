package executor

import (
	"github.com/eddydb/eddy/executor/spill"
	"github.com/eddydb/eddy/sql/memory"
	"github.com/eddydb/eddy/sql/types"
)

// lookupTable finds rows by key. It is filled with add, closed to more with finish, and then searched.
type lookupTable struct {
	space   spill.Space
	memory  memory.Account
	count   int
	buckets map[string][][]types.Value // nil once it has spilled

	// A table that does not fit is sorted by key into rows. Each ends with whether it is the first with its key,
	// and starts has the position of those, from 1.
	unsorted *spill.Sorter
	rows     spill.Rows
	starts   spill.Map
}

func newLookupTable(f *frame) *lookupTable {
	return &lookupTable{space: f.space(), memory: f.Memory.Account(), buckets: map[string][][]types.Value{}}
}

// add keeps row.
func (t *lookupTable) add(key []byte, row []types.Value) error {
	t.count++
	if t.buckets == nil {
		return t.unsorted.Add(key, row)
	}
	t.buckets[string(key)] = append(t.buckets[string(key)], row)
	if t.memory.TryGrow(keySize(key) + rowSize(row)) {
		return nil
	}
	return t.spill()
}

func (t *lookupTable) spill() error {
	t.unsorted = spill.NewSorter(t.space)
	for key, bucket := range t.buckets {
		for _, row := range bucket {
			if err := t.unsorted.Add([]byte(key), row); err != nil {
				return err
			}
		}
	}
	t.buckets = nil
	t.memory.Release()
	return nil
}

func (t *lookupTable) finish() error {
	if t.buckets != nil {
		return nil
	}
	defer t.unsorted.Close()
	t.rows = spill.NewRows(t.space)
	t.starts = spill.NewMap(t.space)
	var key []byte
	var marked []types.Value
	return t.unsorted.Each(func(row []types.Value) error {
		isFirst := t.rows.Len() == 0 || !t.unsorted.HasKey(key)
		if isFirst {
			key = append(key[:0], t.unsorted.Key()...)
			if err := t.starts.Put(key, t.rows.Len()+1); err != nil {
				return err
			}
		}
		marked = append(marked[:0], row...)
		marked = append(marked, types.NewBool(isFirst))
		return t.rows.Append(marked)
	})
}

// yield emits the rows with a key, in the order in which they were added.
func (t *lookupTable) yield(f *frame, key []byte, columns layout, emit func() error) error {
	if t.buckets == nil {
		return t.yieldSpilled(f, key, columns, emit)
	}
	for _, row := range t.buckets[string(key)] {
		if err := f.yield(columns, row, emit); err != nil {
			return err
		}
	}
	return nil
}

func (t *lookupTable) yieldSpilled(f *frame, key []byte, columns layout, emit func() error) error {
	start, err := t.starts.Get(key)
	if start == 0 {
		return err
	}
	for position := start - 1; position < t.rows.Len(); position++ {
		row := t.rows.At(position)
		if position >= start && row[len(columns)].Bool() {
			break
		}
		if err := f.yield(columns, row, emit); err != nil {
			return err
		}
	}
	return nil
}

func (t *lookupTable) close() {
	t.memory.Release()
	t.unsorted.Close()
	t.rows.Close()
	t.starts.Close()
}
