package executor

import (
	"github.com/eddydb/eddy/executor/catalogs"
	"github.com/eddydb/eddy/sql/types"
	"github.com/eddydb/eddy/storage"
)

// catalogRows is run for a system catalog, whose indexes are in memory.
func (s *scanner) catalogRows(f *frame, emit func() error) error {
	index, err := catalogs.IndexOf(f.Context, s.Table, s.Access.Index)
	if err != nil {
		return err
	}
	prefixes, err := s.prefixes(f)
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
	for _, prefix := range prefixes {
		span := storage.PrefixSpan(prefix)
		if s.Access.Ranged() {
			if span, err = s.narrow(f, span, s.Access.Index.Columns[len(s.fixed)]); err != nil {
				return err
			}
		}
		if err := index.Scan(span, s.Access.Reverse, visit); err != nil {
			return err
		}
	}
	return nil
}
