package postings

import (
	"bytes"
	"slices"

	"github.com/eddydb/eddy/executor/spill"
	"github.com/eddydb/eddy/sql/memory"
)

// rowOverhead estimates what a row in memory takes beyond its bytes.
const rowOverhead = 48

// rowSet takes rows in any order, and once sorted is a list. It spills if memory is short.
type rowSet struct {
	space    spill.Space
	memory   memory.Account
	rows     [][]byte
	external *spill.Sorter // nil until it spills
}

func newRowSet(space spill.Space) *rowSet {
	return &rowSet{space: space, memory: space.Memory.Account()}
}

func (s *rowSet) add(row []byte) error {
	if s.external == nil && s.memory.TryGrow(rowOverhead+len(row)) {
		s.rows = append(s.rows, bytes.Clone(row))
		return nil
	}
	if s.external == nil {
		if err := s.spill(); err != nil {
			return err
		}
	}
	return s.external.Add(row, nil)
}

func (s *rowSet) spill() error {
	s.external = spill.NewSorter(s.space)
	for _, row := range s.rows {
		if err := s.external.Add(row, nil); err != nil {
			return err
		}
	}
	s.rows = nil
	s.memory.Release()
	return nil
}

func (s *rowSet) sort() error {
	if s.external != nil {
		return s.external.Sort()
	}
	slices.SortFunc(s.rows, bytes.Compare)
	return nil
}

func (s *rowSet) seek(target []byte) ([]byte, error) {
	for s.external != nil && s.external.Valid() {
		if row := s.external.Key(); bytes.Compare(row, target) >= 0 {
			return row, nil
		}
		if err := s.external.Next(); err != nil {
			return nil, err
		}
	}
	for ; len(s.rows) > 0; s.rows = s.rows[1:] {
		if bytes.Compare(s.rows[0], target) >= 0 {
			return s.rows[0], nil
		}
	}
	return nil, nil
}

func (s *rowSet) close() {
	s.memory.Release()
	s.external.Close()
}
