package executor

import (
	"bytes"

	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/types"
	"github.com/eddydb/eddy/storage"
)

// scanner is a compiled Scan.
type scanner struct {
	*plan.Scan
	executor *Executor
	filter   evaluators
	// A row is decoded in two steps, so that one which fails the filter costs little.
	testedColumns, restColumns plan.Columns
	testsKey                   bool
	tested, rest               *storage.RowDecoder
	// indexSearch is set if the Access is to a B-tree, and inverted if it has Tests. A scan with neither is only given rows to load.
	*indexSearch
	inverted *invertedSearch
}

func (c *compiler) scan(n *plan.Scan, needed plan.Columns) operator {
	if len(n.Access.Tests) > 0 {
		return c.invertedScan(n, needed)
	}
	s := c.scanner(n, needed)
	if n.Table.IsCatalog() {
		return newCatalogScanner(s).run
	}
	if n.Access.Row != nil {
		return s.oneRow(c.expr(n.Access.Row))
	}
	if s.mayBeLong() && (n.Filter == nil || c.RoutineCalls == 0) { // routines run only on the session's own goroutine
		return s.long(layoutOf(n, needed.With(n.Key, n.Stored)))
	}
	return s.run
}

func (c *compiler) scanner(n *plan.Scan, needed plan.Columns) *scanner {
	s := &scanner{Scan: n, executor: c.executor, filter: c.exprs(n.Filter), testedColumns: reads(n.Filter...)}
	s.restColumns = needed.Without(s.testedColumns)
	s.testsKey = s.testedColumns.Has(n.Key)
	s.tested = decoderOf(n, s.testedColumns)
	s.rest = decoderOf(n, s.restColumns)
	if len(n.Access.Tests) > 0 {
		s.inverted = c.invertedSearch(n.Table, &n.Access)
	} else if n.Access.Index != nil {
		s.indexSearch = c.indexSearch(n.Table, &n.Access)
	}
	return s
}

// Search visits the stored rows that the Access leads to, each once, whether or not they qualify.
func (s *scanner) Search(f *frame, visit visitor) error {
	if s.inverted != nil {
		return s.inverted.search(f, visit)
	}
	return s.search(f, visit)
}

func (s *scanner) oneRow(keyOf evaluator) operator {
	return func(f *frame, emit func() error) error {
		value, err := keyOf(f)
		if err != nil || value.IsNull() {
			return err
		}
		key := []byte(value.Str())
		if !bytes.HasPrefix(key, storage.AppendPrefix(nil, s.Table.Database, s.Table.Primary().ID)) { // it is in another partition
			return nil
		}
		stored, err := f.view.Get(key)
		if stored == nil {
			return err
		}
		if ok, err := s.load(f, key, stored); !ok {
			return err
		}
		return emit()
	}
}

func decoderOf(n *plan.Scan, wanted plan.Columns) *storage.RowDecoder {
	slots := make([]int, len(n.Columns))
	for i, column := range n.Columns {
		slots[i] = -1
		if wanted.Has(column) {
			slots[i] = int(column)
		}
	}
	return storage.NewRowDecoder(n.Table, slots)
}

// load puts a stored row in the frame, and reports whether it passes the filter.
func (s *scanner) load(f *frame, key, stored []byte) (bool, error) {
	if err := f.step(); err != nil {
		return false, err
	}
	s.tested.Decode(f.slots, stored)
	if s.testsKey {
		f.slots[s.Key] = types.NewString(string(key))
	}
	if ok, err := s.filter.hold(f); !ok {
		return false, err
	}
	s.rest.Decode(f.slots, stored)
	if s.Key != 0 {
		f.slots[s.Key] = types.NewString(string(key))
	}
	if s.Stored != 0 {
		f.slots[s.Stored] = types.NewString(string(stored))
	}
	return true, nil
}

func (s *scanner) run(f *frame, emit func() error) error {
	load := s.load
	if s.Table.ID == schema.Changes.ID {
		load = s.loadEvents(f)
	}
	return s.Search(f, func(key, stored []byte) error {
		if ok, err := load(f, key, stored); !ok {
			return err
		}
		return emit()
	})
}
