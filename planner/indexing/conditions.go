package indexing

import (
	"iter"

	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/sql/functions"
	"github.com/eddydb/eddy/sql/schema"
)

// Conditions holds the comparisons of a scan that concern each key column of a B-tree.
// Their other operands do not depend on the row, so they can be evaluated before the search.
type Conditions struct {
	scan     *plan.Scan
	position int
	limits   []plan.KeyLimit
}

// NewConditions analyses conditions on a scan's rows, for its primary index.
func NewConditions(scan *plan.Scan, conditions []*plan.Expr) Conditions {
	return Conditions{scan: scan, limits: scan.Limits(conditions)}
}

// For returns the same conditions for the index at a position in the table.
func (c Conditions) For(position int) Conditions {
	c.position = position
	return c
}

// Index returns the index that is to be searched.
func (c Conditions) Index() *schema.Index { return &c.scan.Table.Indexes[c.position] }

// Comparisons yields the tests of a key column by =, <>, <, <=, >, >=, IN and IS NULL.
// It leaves out those under a collation that disagrees with the index's.
func (c Conditions) Comparisons(column int) iter.Seq[plan.KeyLimit] {
	return func(yield func(plan.KeyLimit) bool) {
		for _, limit := range c.limits {
			if c.scan.IsKey(c.position, column, limit.Subject) && c.inKeyOrder(column, limit) && !yield(limit) {
				return
			}
		}
	}
}

func (c Conditions) inKeyOrder(column int, limit plan.KeyLimit) bool {
	if limit.Comparison == functions.Equal || limit.Comparison == functions.NotEqual {
		return len(limit.Values) == 0 || c.inKeyEquality(column, limit.Subject)
	}
	return c.scan.Table.KeyOrder(c.Index().Columns[column]) == limit.Subject.Order()
}

func (c Conditions) inKeyEquality(column int, subject *plan.Expr) bool {
	return c.scan.Table.KeyCollation(c.Index().Columns[column]).Equality() == plan.CollationOf(subject).Name.Equality()
}
