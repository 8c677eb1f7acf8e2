package executor

import (
	"bytes"
	"slices"

	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
	"github.com/eddydb/eddy/storage"
)

// scanner is a compiled Scan.
type scanner struct {
	*plan.Scan
	filter evaluators
	// A row is decoded in two steps, so that one which fails the filter costs little.
	testedColumns, restColumns plan.Columns
	testsKey                   bool
	tested, rest               *storage.RowDecoder
	fixed                      []evaluators
	lower, upper               evaluator // may be nil
	// single is set if each of fixed is one value.
	single bool
}

const usualKeyLength = 32

func (c *compiler) scan(n *plan.Scan, needed plan.Columns) operator {
	s := c.scanner(n, needed)
	if n.Table.IsCatalog() {
		return s.catalogRows
	}
	if n.Access.Row != nil {
		return s.oneRow(c.expr(n.Access.Row))
	}
	if s.mayBeLong() {
		return s.long(layoutOf(n, needed.With(n.Key, n.Stored)))
	}
	return s.run
}

func (c *compiler) scanner(n *plan.Scan, needed plan.Columns) *scanner {
	s := &scanner{Scan: n, filter: c.exprs(n.Filter), testedColumns: reads(n.Filter...)}
	s.restColumns, s.testsKey = needed.Without(s.testedColumns), s.testedColumns.Has(n.Key)
	s.tested, s.rest = decoderOf(n, s.testedColumns), decoderOf(n, s.restColumns)
	for _, values := range n.Access.Fixed {
		s.fixed = append(s.fixed, c.exprs(values))
	}
	s.single = !slices.ContainsFunc(n.Access.Fixed, func(values plan.KeyValues) bool { return len(values) == 0 || values.Several() })
	if bound := n.Access.Lower.Value; bound != nil {
		s.lower = c.expr(bound)
	}
	if bound := n.Access.Upper.Value; bound != nil {
		s.upper = c.expr(bound)
	}
	return s
}

func (s *scanner) oneRow(keyOf evaluator) operator {
	return func(f *frame, emit func() error) error {
		value, err := keyOf(f)
		if err != nil || value.IsNull() {
			return err
		}
		key := []byte(value.Str())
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

// Search visits the stored rows that Access leads to, whether or not they qualify.
func (s *scanner) Search(f *frame, visit func(key, stored []byte) error) error {
	if s.Access.Index != s.Table.Primary() {
		visit = s.throughEntries(f, visit)
	}
	if s.single {
		prefix, err := s.onlyPrefix(f)
		if prefix == nil {
			return err
		}
		return s.search(f, prefix, visit)
	}
	prefixes, err := s.prefixes(f)
	if err != nil {
		return err
	}
	for _, prefix := range prefixes {
		if err := s.search(f, prefix, visit); err != nil {
			return err
		}
	}
	return nil
}

// throughEntries adapts a visitor of rows to the entries of a secondary index.
func (s *scanner) throughEntries(f *frame, visit func(key, stored []byte) error) func(key, value []byte) error {
	key := storage.AppendPrefix(nil, s.Table.Database, s.Table.Primary().ID)
	return func(_, suffix []byte) error {
		key = append(key[:storage.PrefixLength], suffix...)
		stored, err := f.view.Get(key)
		if err != nil {
			return err
		}
		if stored == nil {
			return sqlerr.New(sqlerr.DataCorrupted, "index \"%s\" has an entry without a row", s.Access.Index.Name)
		}
		return visit(key, stored)
	}
}

// onlyPrefix is prefixes where there is at most one.
func (s *scanner) onlyPrefix(f *frame) ([]byte, error) {
	prefix := storage.AppendPrefix(make([]byte, 0, usualKeyLength), s.Table.Database, s.Access.Index.ID)
	for i, value := range s.fixed {
		v, err := value[0](f)
		if err != nil || v.IsNull() {
			return nil, err
		}
		prefix = storage.AppendKeyColumn(prefix, s.Access.Index.Columns[i], v)
	}
	return prefix, nil
}

// prefixes returns a key for each combination of the fixed values, in scan order.
func (s *scanner) prefixes(f *frame) ([][]byte, error) {
	index := s.Access.Index
	prefixes := [][]byte{storage.AppendPrefix(nil, s.Table.Database, index.ID)}
	for i, alternatives := range s.fixed {
		values := make([]types.Value, max(1, len(alternatives))) // none stands for IS NULL
		if err := alternatives.into(f, values); err != nil {
			return nil, err
		}
		for n, e := range s.Access.Fixed[i] {
			if array := values[n]; e.Op == plan.Items && !array.IsNull() {
				values[n] = types.Null
				values = append(values, array.List().Items...)
			}
		}
		var longer [][]byte
		for _, prefix := range prefixes {
			for _, v := range values {
				if !v.IsNull() || len(alternatives) == 0 {
					longer = append(longer, storage.AppendKeyColumn(slices.Clip(prefix), index.Columns[i], v))
				}
			}
		}
		prefixes = longer
	}
	slices.SortFunc(prefixes, bytes.Compare)
	prefixes = slices.CompactFunc(prefixes, bytes.Equal)
	if s.Access.Reverse {
		slices.Reverse(prefixes)
	}
	return prefixes, nil
}

func (s *scanner) search(f *frame, prefix []byte, visit func(key, value []byte) error) error {
	if err := f.step(); err != nil {
		return err
	}
	if s.Access.Point() {
		value, err := f.view.Get(prefix)
		if value == nil {
			return err
		}
		return visit(prefix, value)
	}
	span, err := s.span(f, prefix)
	if err != nil {
		return err
	}
	return f.view.Scan(span, s.Access.Reverse, visit)
}

// span returns the keys with a prefix that are within the bounds on the next column.
func (s *scanner) span(f *frame, prefix []byte) (storage.Span, error) {
	span := storage.PrefixSpan(prefix)
	if !s.Access.Ranged() {
		return span, nil
	}
	prefix, column := slices.Clip(prefix), s.Access.Index.Columns[len(s.fixed)]
	cut := func(v types.Value, inclusive, fromBelow bool) {
		key := storage.AppendKeyColumn(prefix, column, v)
		starts := fromBelow != column.Descending
		if starts != inclusive {
			key = storage.PrefixEnd(key)
		}
		if starts {
			span.Start = key
		} else {
			span.End = key
		}
	}
	cut(types.Null, false, column.NullsLow) // NULL is in no range
	for i, bound := range []evaluator{s.lower, s.upper} {
		if bound == nil {
			continue
		}
		v, err := bound(f)
		if err != nil || v.IsNull() {
			return storage.Span{}, err
		}
		cut(v, [...]bool{s.Access.Lower.Inclusive, s.Access.Upper.Inclusive}[i], i == 0)
	}
	return span, nil
}
