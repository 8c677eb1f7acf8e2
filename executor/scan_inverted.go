package executor

import (
	"slices"

	"github.com/eddydb/eddy/executor/postings"
	"github.com/eddydb/eddy/planner/indexing"
	"github.com/eddydb/eddy/planner/indexing/terms"
	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
	"github.com/eddydb/eddy/storage"
)

// invertedSearch is a compiled plan.Access that has Tests.
type invertedSearch struct {
	table *schema.Table
	query queryMaker
}

// queryMaker evaluates the operands of some tests.
type queryMaker func(*frame) (terms.Query, error)

// invertedScan is a scan that does not recheck its tests in a run whose query is exact. It then reads no row unless it needs a column.
func (c *compiler) invertedScan(n *plan.Scan, needed plan.Columns) operator {
	search := c.invertedSearch(n.Table, &n.Access)
	all := *n
	all.Access = plan.Access{}
	untested := all
	untested.Filter = slices.DeleteFunc(slices.Clone(n.Filter), func(e *plan.Expr) bool {
		return slices.ContainsFunc(n.Access.Tests, func(test plan.KeyTest) bool { return test.Condition == e })
	})
	rechecking, trusting := c.scanner(&all, needed), c.scanner(&untested, needed)
	needsRows := len(untested.Filter) > 0 || n.Key != 0 || n.Stored != 0 || len(layoutOf(n, needed)) > 0
	return func(f *frame, emit func() error) error {
		query, err := search.query(f)
		if err != nil {
			return err
		}
		if query.Exact && !needsRows {
			return postingsOf(f).Each(query, func([]byte) error { return emit() })
		}
		s := rechecking
		if query.Exact {
			s = trusting
		}
		return search.read(f, query, func(key, stored []byte) error {
			if ok, err := s.load(f, key, stored); !ok {
				return err
			}
			return emit()
		})
	}
}

func postingsOf(f *frame) *postings.Reader {
	return &postings.Reader{View: f.view, Space: f.space(), Step: f.step}
}

func (c *compiler) invertedSearch(table *schema.Table, access *plan.Access) *invertedSearch {
	return &invertedSearch{table: table, query: c.allTests(table, access.Tests)}
}

func (s *invertedSearch) search(f *frame, visit visitor) error {
	query, err := s.query(f)
	if err != nil {
		return err
	}
	return s.read(f, query, visit)
}

// read visits the rows of a query in the order of their keys.
func (s *invertedSearch) read(f *frame, query terms.Query, visit visitor) error {
	span := storage.RowSpan(s.table)
	if query.Kind == terms.EveryRow {
		return f.view.Scan(span, false, visit)
	}
	rows, err := f.view.NewLookup(span)
	if err != nil {
		return err
	}
	defer rows.Close()
	key := slices.Clone(span.Start)
	return postingsOf(f).Each(query, func(row []byte) error {
		key = append(key[:storage.PrefixLength], row...)
		stored, err := rows.Get(key)
		if err != nil {
			return err
		}
		if stored == nil {
			return sqlerr.New(sqlerr.DataCorrupted, "an index of table \"%s\" has an entry without a row", s.table.Name.Name)
		}
		return visit(key, stored)
	})
}

func (c *compiler) allTests(table *schema.Table, tests []plan.KeyTest) queryMaker {
	var parts []queryMaker
	for _, test := range tests {
		if test.Arms == nil {
			parts = append(parts, c.keyTest(table, test))
		} else {
			parts = append(parts, c.anyArm(table, test))
		}
	}
	return combining(parts, terms.AllOf)
}

func (c *compiler) anyArm(table *schema.Table, test plan.KeyTest) queryMaker {
	var arms []queryMaker
	for _, arm := range test.Arms {
		arms = append(arms, c.allTests(table, arm))
	}
	if !test.Partial {
		return combining(arms, terms.AnyOf)
	}
	return combining(arms, func(queries ...terms.Query) terms.Query { return terms.AnyOf(queries...).Lossy() })
}

func combining(parts []queryMaker, combine func(...terms.Query) terms.Query) queryMaker {
	return func(f *frame) (_ terms.Query, err error) {
		queries := make([]terms.Query, len(parts))
		for i, part := range parts {
			queries[i], err = part(f)
			if err != nil {
				return terms.Query{}, err
			}
		}
		return combine(queries...), nil
	}
}

func (c *compiler) keyTest(table *schema.Table, test plan.KeyTest) queryMaker {
	index := indexing.Open(table, test.Index)
	operands, scope := c.exprs(test.Operands), c.exprs(test.Scope)
	operandType := indexing.OperandType(test.Operands[0])
	return func(f *frame) (terms.Query, error) {
		within := make([]types.Value, len(scope))
		if err := scope.into(f, within); err != nil {
			return terms.Query{}, err
		}
		values, err := keyValues(f, test.Operands, operands)
		if err != nil {
			return terms.Query{}, err
		}
		queries := make([]terms.Query, len(values))
		for i, v := range values {
			queries[i] = index.Query(f.Context, test.Column, terms.Test{Operator: test.Operator, Operand: v, Type: operandType}, within)
		}
		return terms.AnyOf(queries...), nil
	}
}
