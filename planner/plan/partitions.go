package plan

import (
	"slices"

	"github.com/eddydb/eddy/sql/schema"
)

// Partitioner is the key of a partitioned table, over some row, with the map that leads from it to a partition.
type Partitioner struct {
	Map *schema.PartitionMap
	Key []*Expr
}

// PartitionRule says that a row's key in a table above its own must lead to the partition at Position.
type PartitionRule struct {
	Partitioner
	Position int
}

// Append yields the rows of each input in turn. The optimizer makes it of a Scan that has Children, whose columns all its inputs set.
type Append struct {
	Scan   *Scan
	Inputs []Node
	// Pruning, if not nil, says which partitions may have a wanted row. Inputs then has one entry for each, in order.
	// It only repeats conditions that the inputs test, so it may be ignored.
	Pruning *Pruning
	Reverse bool
}

// Pruning is conditions on a partition key, all of which must hold. Each run evaluates them, so one plan serves all values.
type Pruning struct {
	// Fixed has the values of the key's leading columns, and Lower and Upper limit the next.
	Fixed        []KeyValues
	Lower, Upper Bound
	// Alternatives has an entry for each OR, with its arms.
	Alternatives [][]*Pruning
}

// Parts implements Node.
func (n *Append) Parts() Parts {
	parts := Parts{Defines: n.Scan.Parts().Defines}
	for i := range n.Inputs {
		parts.Inputs = append(parts.Inputs, &n.Inputs[i])
	}
	return parts
}

// Expands reports whether the scan stands for its Children.
func (n *Scan) Expands() bool { return n.Children != nil || n.Partitioner != nil }

// Tables returns the scan's table and all that it reads below that.
func (n *Scan) Tables() []*schema.Table {
	tables := []*schema.Table{n.Table}
	for _, child := range n.Children {
		if child.Table != n.Table {
			tables = append(tables, child.Tables()...)
		}
	}
	return tables
}

// NeverNull reports whether one of the scan's Columns has no NULL. A child by INHERITS may allow what its parent does not.
func (n *Scan) NeverNull(column Column) bool {
	ordinal := slices.Index(n.Columns, column)
	mayBeNull := func(child *Scan) bool { return !child.NeverNull(column) }
	return ordinal >= 0 && n.Table.Columns[ordinal].NotNull && !slices.ContainsFunc(n.Children, mayBeNull)
}

// ReadOnly has an optimized tree read, of one of its scans, only the row with a key.
func ReadOnly(node Node, scan *Scan, key *Expr) {
	if other, ok := node.(*Scan); ok && other.Key == scan.Key {
		other.Access = Access{Index: other.Table.Primary(), Row: key}
	}
	for _, input := range node.Parts().Inputs {
		ReadOnly(*input, scan, key)
	}
}
