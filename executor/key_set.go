package executor

import (
	"bytes"
	"slices"

	"github.com/eddydb/eddy/executor/spill"
	"github.com/eddydb/eddy/sql/memory"
	"github.com/eddydb/eddy/sql/types"
)

// keySet collects keys, and yields each once, in order.
type keySet struct {
	space    spill.Space
	memory   memory.Account
	keys     [][]byte
	external *spill.Sorter // nil until it spills
}

func (s *keySet) add(key []byte) error {
	if s.external == nil && s.memory.TryGrow(keySize(key)) {
		s.keys = append(s.keys, bytes.Clone(key))
		return nil
	}
	if s.external == nil {
		if err := s.spill(); err != nil {
			return err
		}
	}
	return s.external.Add(key, nil)
}

func (s *keySet) spill() error {
	s.external = spill.NewSorter(s.space)
	for _, key := range s.keys {
		if err := s.external.Add(key, nil); err != nil {
			return err
		}
	}
	s.keys = nil
	s.memory.Release()
	return nil
}

func (s *keySet) each(visit func(key []byte) error) error {
	if s.external != nil {
		return eachFirst(s.external, func([]types.Value) error { return visit(s.external.Key()) })
	}
	slices.SortFunc(s.keys, bytes.Compare)
	for _, key := range slices.CompactFunc(s.keys, bytes.Equal) {
		if err := visit(key); err != nil {
			return err
		}
	}
	return nil
}

func (s *keySet) close() {
	s.memory.Release()
	s.external.Close()
}

// eachFirst sorts rows, and passes the first with each key to emit.
func eachFirst(rows *spill.Sorter, emit func([]types.Value) error) error {
	var last []byte
	started := false
	return rows.Each(func(row []types.Value) error {
		if started && rows.HasKey(last) {
			return nil
		}
		started = true
		last = append(last[:0], rows.Key()...)
		return emit(row)
	})
}
