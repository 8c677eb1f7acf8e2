package executor

import (
	"slices"

	"github.com/eddydb/eddy/planner/indexing"
	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
	"github.com/eddydb/eddy/storage"
)

// indexSearch is a compiled plan.Access to a B-tree. It evaluates the search's values, and reads the spans that they make.
type indexSearch struct {
	access *plan.Access
	index  indexing.Index

	fixed        []evaluators
	lower, upper evaluator // may be nil
	// single is set if each fixed column has one value. There is then at most
	// one span, which follows from the order alone. Most searches are such, and they skip the lists.
	single bool
}

// visitor is given a key and its value, which last until it returns.
type visitor = func(key, value []byte) error

func (c *compiler) indexSearch(table *schema.Table, access *plan.Access) *indexSearch {
	s := &indexSearch{access: access, index: indexing.Open(table, access.Index), single: true}
	for _, values := range access.Fixed {
		s.fixed = append(s.fixed, c.exprs(values))
		s.single = s.single && len(values) > 0 && !values.Several()
	}
	if access.Lower.Value != nil {
		s.lower = c.expr(access.Lower.Value)
	}
	if access.Upper.Value != nil {
		s.upper = c.expr(access.Upper.Value)
	}
	return s
}

func (s *indexSearch) search(f *frame, visit visitor) error {
	if s.index.Index != s.index.Table.Primary() {
		visit = s.throughEntries(f, visit)
	}
	if s.single {
		span, possible, err := s.onlySpan(f)
		if !possible {
			return err
		}
		return s.read(f, span, visit)
	}
	spans, err := s.spans(f)
	if err != nil {
		return err
	}
	for _, span := range spans {
		if err := s.read(f, span, visit); err != nil {
			return err
		}
	}
	return nil
}

// throughEntries adapts a visitor of rows to the entries of a secondary index.
func (s *indexSearch) throughEntries(f *frame, visit visitor) visitor {
	key := storage.AppendPrefix(nil, s.index.Table.Database, s.index.Table.Primary().ID)
	return func(_, suffix []byte) error {
		key = append(key[:storage.PrefixLength], suffix...)
		stored, err := f.view.Get(key)
		if err != nil {
			return err
		}
		if stored == nil {
			return sqlerr.New(sqlerr.DataCorrupted, "index \"%s\" has an entry without a row", s.index.Name)
		}
		return visit(key, stored)
	}
}

// read visits the entries in a span. Of a whole key in a unique index, it uses only the start.
func (s *indexSearch) read(f *frame, span storage.Span, visit visitor) error {
	if err := f.step(); err != nil {
		return err
	}
	if !s.access.Point() {
		return f.view.Scan(span, s.access.Reverse, visit)
	}
	value, err := f.view.Get(span.Start)
	if value == nil {
		return err
	}
	return visit(span.Start, value)
}

// onlySpan returns the span of a single search. It reports false if no row can qualify.
func (s *indexSearch) onlySpan(f *frame) (storage.Span, bool, error) {
	prefix := s.index.NewKey()
	for column, value := range s.fixed {
		v, err := value[0](f)
		if err != nil || v.IsNull() {
			return storage.Span{}, false, err
		}
		prefix = s.index.AppendColumn(prefix, column, v)
	}
	if s.access.Point() {
		return storage.Span{Start: prefix}, true, nil
	}
	search := indexing.Search{Access: s.access}
	if possible, err := s.evaluateBounds(f, &search); !possible {
		return storage.Span{}, false, err
	}
	return s.index.Range(prefix, search), true, nil
}

// spans returns the spans to read, in the direction of the scan.
func (s *indexSearch) spans(f *frame) ([]storage.Span, error) {
	search, possible, err := s.evaluate(f)
	if !possible {
		return nil, err
	}
	spans := s.index.Spans(search)
	if s.access.Reverse {
		slices.Reverse(spans)
	}
	return spans, nil
}

// evaluate computes the values to search for. It reports false if NULLs rule out every row.
func (s *indexSearch) evaluate(f *frame) (search indexing.Search, possible bool, err error) {
	search.Access = s.access
	search.Fixed = make([][]types.Value, len(s.fixed))
	for column := range s.fixed {
		search.Fixed[column], err = keyValues(f, s.access.Fixed[column], s.fixed[column])
		if len(search.Fixed[column]) == 0 {
			return search, false, err
		}
	}
	possible, err = s.evaluateBounds(f, &search)
	return search, possible, err
}

// evaluateBounds sets a search's Lower and Upper. It reports false if one is NULL.
func (s *indexSearch) evaluateBounds(f *frame, search *indexing.Search) (possible bool, err error) {
	if s.lower != nil {
		search.Lower, err = s.lower(f)
		if err != nil || search.Lower.IsNull() {
			return false, err
		}
	}
	if s.upper != nil {
		search.Upper, err = s.upper(f)
		if err != nil || search.Upper.IsNull() {
			return false, err
		}
	}
	return true, nil
}

// keyValues returns the values that a key may have, with arrays replaced by their items.
func keyValues(f *frame, exprs plan.KeyValues, compiled evaluators) ([]types.Value, error) {
	if len(exprs) == 0 { // IS NULL
		return []types.Value{types.Null}, nil
	}
	values := make([]types.Value, 0, len(exprs))
	for i, evaluate := range compiled {
		v, err := evaluate(f)
		if err != nil {
			return nil, err
		}
		if exprs[i].Op == plan.Items && !v.IsNull() {
			values = append(values, v.List().Items...)
		} else {
			values = append(values, v)
		}
	}
	return slices.DeleteFunc(values, types.Value.IsNull), nil
}
