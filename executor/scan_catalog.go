package executor

import (
	"github.com/eddydb/eddy/executor/catalogs"
	"github.com/eddydb/eddy/sql/types"
)

// catalogScanner scans a system catalog, whose indexes are in memory.
type catalogScanner struct {
	*scanner
	// tested and rest are the positions of the columns that the filter reads, and of the others that are needed.
	tested, rest []int
}

func newCatalogScanner(s *scanner) *catalogScanner {
	c := &catalogScanner{scanner: s}
	for i, column := range s.Columns {
		if s.testedColumns.Has(column) {
			c.tested = append(c.tested, i)
		} else if s.restColumns.Has(column) {
			c.rest = append(c.rest, i)
		}
	}
	return c
}

func (s *catalogScanner) run(f *frame, emit func() error) error {
	index, err := catalogs.IndexOf(f.Context, s.Table, s.Access.Index)
	if err != nil {
		return err
	}
	spans, err := s.spans(f)
	if err != nil {
		return err
	}
	visit := func(row []types.Value) error {
		if err := f.step(); err != nil {
			return err
		}
		for _, i := range s.tested {
			f.slots[s.Columns[i]] = row[i]
		}
		if ok, err := s.filter.hold(f); !ok {
			return err
		}
		for _, i := range s.rest {
			f.slots[s.Columns[i]] = row[i]
		}
		return emit()
	}
	for _, span := range spans {
		if err := index.Scan(span, s.Access.Reverse, visit); err != nil {
			return err
		}
	}
	return nil
}
