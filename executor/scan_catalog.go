package executor

import (
	"github.com/eddydb/eddy/executor/catalogs"
	"github.com/eddydb/eddy/sql/types"
)

// catalogRows is run for a system catalog, whose indexes are in memory.
func (s *scanner) catalogRows(f *frame, emit func() error) error {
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
		layout(s.Columns).restore(f, row)
		if ok, err := s.filter.hold(f); !ok {
			return err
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
