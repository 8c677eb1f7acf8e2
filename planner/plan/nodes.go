package plan

import (
	"slices"

	"github.com/eddydb/eddy/sql/functions"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/storage/lock"
)

// Node is a relational operator.
type Node interface {
	// Parts describes the operator to code that treats all operators alike.
	Parts() Parts
}

// Parts is what an operator is made of.
type Parts struct {
	Inputs  []*Node
	Exprs   []*Expr
	Reads   []Column // directly, not through Exprs
	Defines []Column
}

// Scan reads the rows of a table for which all of Filter holds.
type Scan struct {
	Table *schema.Table
	// Columns has one entry for each of the table's.
	Columns []Column
	// Key and Stored are the row's key and stored form, for a statement that changes it.
	Key, Stored Column
	Filter      []*Expr
	// Guards counts the first conditions of Filter, which are policies. No other may be tested before them.
	Guards int
	// ServesPolicy is set within the subquery of a policy.
	ServesPolicy bool
	// Access narrows the search. Filter has all conditions, those that Access uses too.
	Access Access
	// Indexes is as in Rules. Prover, which is for planning only, matches expressions with them.
	Indexes []IndexRule
	Prover  Prover

	// Children, if it has any, read the rows in its place: its partitions, in the order of Partitioner's map, or else
	// the table itself and all that inherit from it. They set its Columns. TableOID, unless it is 0, tells which one did.
	Children    []*Scan
	Partitioner *Partitioner
	TableOID    Column
}

// Access is a search of a B-tree, by fixed leading columns and a range of the next, or else by Tests that must all hold.
// Tests may concern several indexes, and Index is then the first that is inverted.
type Access struct {
	Index        *schema.Index
	Fixed        []KeyValues
	Lower, Upper Bound
	Tests        []KeyTest
	Reverse      bool
	// Row, for WHERE CURRENT OF, is the key of the only row to read. Filter does not repeat it.
	Row *Expr
}

// Ranged reports whether the column after the fixed ones has a bound.
func (a *Access) Ranged() bool { return a.Lower.Value != nil || a.Upper.Value != nil }

// Point reports whether the fixed values are whole keys of a unique index.
func (a *Access) Point() bool {
	return a.Index.Unique && len(a.Fixed) == len(a.Index.Columns) &&
		!slices.ContainsFunc(a.Fixed, func(values KeyValues) bool { return len(values) == 0 })
}

// KeyValues is the values that one column of an index may have. None means NULL.
type KeyValues []*Expr

// Several reports whether the column may have more than one value.
func (v KeyValues) Several() bool { return len(v) > 1 || v.HasArray() }

// HasArray reports whether any of the values stands for the items of an array.
func (v KeyValues) HasArray() bool {
	return slices.ContainsFunc(v, func(e *Expr) bool { return e.Op == Items })
}

// Bound is one end of a range; open if Value is nil.
type Bound struct {
	Value     *Expr
	Inclusive bool
}

// ServerView reads a built-in view whose rows come from the running server.
type ServerView struct {
	View    *schema.View
	Columns []Column
}

// Values yields rows of expressions.
type Values struct {
	Columns []Column
	Rows    [][]*Expr
}

// Generate runs set-returning calls side by side, padding the shorter with NULL.
// Each has one column, except a table function, which is always alone.
type Generate struct {
	Columns    []Column
	Calls      []*Expr
	Ordinality Column // may be 0
}

// Filter keeps the rows for which all conditions hold.
type Filter struct {
	Input      Node
	Conditions []*Expr
}

// Project adds computed columns to each row.
type Project struct {
	Input   Node
	Columns []Column
	Exprs   []*Expr
}

// JoinKind says which unmatched rows a join keeps.
type JoinKind uint8

// The kinds of join. A right join is a left join with its inputs swapped.
const (
	InnerJoin JoinKind = iota
	LeftJoin
	FullJoin
	// SemiJoin keeps each left row that has a match, once, and AntiJoin each that has none.
	SemiJoin
	AntiJoin
)

// Join pairs the rows for which the keys are equal and all of On holds. Matches
// come in the order of Left.
type Join struct {
	Kind        JoinKind
	Left, Right Node
	On          []*Expr
	// Loop runs Right anew for each row of Left, whose columns it may then read.
	// Otherwise Right is read once, into a hash table on RightKeys.
	Loop                bool
	LeftKeys, RightKeys []*Expr
}

// Aggregate yields one row a group, with the columns of GroupBy and Calls.
// Without GroupBy there is always exactly one.
type Aggregate struct {
	Input   Node
	GroupBy []Column
	Calls   []AggregateCall
}

// AggregateCall is one aggregate function over each group.
type AggregateCall struct {
	Column   Column
	Function *functions.Function
	Args     []*Expr
	Distinct bool
	Filter   *Expr // may be nil
	OrderBy  []SortKey
	// Direct is evaluated once a group, for an ordered-set aggregate. That has no
	// Args: it takes the values of OrderBy.
	Direct []*Expr
}

// SortKey is one term of an ORDER BY.
type SortKey struct {
	Expr                   *Expr
	Descending, NullsFirst bool
}

// Distinct keeps the first row for each value of On.
type Distinct struct {
	Input Node
	On    []Column
	// KeepsRow is set if other columns of that row may be read, or its place in the order matters.
	KeepsRow bool
}

// Sort orders rows, and leaves ties in the order of its input.
type Sort struct {
	Input Node
	Keys  []SortKey
}

// Limit skips Offset rows and yields Count. A NULL does neither.
type Limit struct {
	Input         Node
	Count, Offset *Expr
}

// Lock locks Target's row in each row of Input. If another transaction has changed
// that, it yields the new version, provided that all of Recheck still holds.
type Lock struct {
	Input   Node
	Target  *Scan
	Recheck []*Expr
	Mode    lock.Mode
	Wait    Wait
}

// Wait says what to do about a row that another transaction has locked.
type Wait uint8

// The choices, from the weakest.
const (
	WaitForLock Wait = iota
	SkipLocked
	NoWait
)

// Parts implements Node.
func (n *Lock) Parts() Parts { return Parts{Inputs: []*Node{&n.Input}, Exprs: n.Recheck} }

// SetKind is the kind of a set operation.
type SetKind uint8

// The set operations. UNION is a Distinct over UnionAll, and so on.
const (
	UnionAll SetKind = iota
	IntersectAll
	ExceptAll
)

// SetOperation combines two bags of rows.
type SetOperation struct {
	Kind                      SetKind
	Left, Right               Node
	LeftColumns, RightColumns []Column
	Columns                   []Column
}

// Parts implements Node. Access is left out, as it repeats parts of Filter.
func (n *Scan) Parts() Parts {
	return Parts{Exprs: n.Filter, Defines: append(slices.Clip(n.Columns), n.Key, n.Stored, n.TableOID)}
}

// Parts implements Node.
func (n *ServerView) Parts() Parts { return Parts{Defines: n.Columns} }

// Parts implements Node.
func (n *Values) Parts() Parts { return Parts{Exprs: slices.Concat(n.Rows...), Defines: n.Columns} }

// Parts implements Node.
func (n *Generate) Parts() Parts {
	return Parts{Exprs: n.Calls, Defines: append(slices.Clip(n.Columns), n.Ordinality)}
}

// Parts implements Node.
func (n *Filter) Parts() Parts { return Parts{Inputs: []*Node{&n.Input}, Exprs: n.Conditions} }

// Parts implements Node.
func (n *Project) Parts() Parts {
	return Parts{Inputs: []*Node{&n.Input}, Exprs: n.Exprs, Defines: n.Columns}
}

// Parts implements Node.
func (n *Join) Parts() Parts {
	return Parts{Inputs: []*Node{&n.Left, &n.Right}, Exprs: slices.Concat(n.On, n.LeftKeys, n.RightKeys)}
}

// Parts implements Node.
func (n *Aggregate) Parts() Parts {
	parts := Parts{Inputs: []*Node{&n.Input}, Reads: n.GroupBy}
	for _, call := range n.Calls {
		parts.Exprs = append(parts.Exprs, call.Exprs()...)
		parts.Defines = append(parts.Defines, call.Column)
	}
	return parts
}

// Exprs returns all that the call evaluates.
func (c *AggregateCall) Exprs() []*Expr {
	exprs := slices.Concat(c.Args, c.Direct, SortExprs(c.OrderBy))
	if c.Filter != nil {
		exprs = append(exprs, c.Filter)
	}
	return exprs
}

// Parts implements Node.
func (n *Distinct) Parts() Parts { return Parts{Inputs: []*Node{&n.Input}, Reads: n.On} }

// Parts implements Node.
func (n *Sort) Parts() Parts { return Parts{Inputs: []*Node{&n.Input}, Exprs: SortExprs(n.Keys)} }

// SortExprs returns the expression of each key.
func SortExprs(keys []SortKey) []*Expr {
	exprs := make([]*Expr, len(keys))
	for i, key := range keys {
		exprs[i] = key.Expr
	}
	return exprs
}

// Parts implements Node.
func (n *Limit) Parts() Parts {
	return Parts{Inputs: []*Node{&n.Input}, Exprs: []*Expr{n.Count, n.Offset}}
}

// Parts implements Node.
func (n *SetOperation) Parts() Parts {
	return Parts{Inputs: []*Node{&n.Left, &n.Right}, Reads: slices.Concat(n.LeftColumns, n.RightColumns), Defines: n.Columns}
}
