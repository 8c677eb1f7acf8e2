package schema

import (
	"slices"

	"github.com/eddydb/eddy/sql/types"
)

// Partitioning is the key by which a table's rows go to its partitions. Such a table has no rows of its own.
type Partitioning struct {
	Strategy Strategy          `json:"strategy"`
	Columns  []PartitionColumn `json:"columns"`
}

// Strategy is a kind of partitioning, as in pg_partitioned_table.
type Strategy string

// The strategies.
const (
	ByRange Strategy = "r"
	ByList  Strategy = "l"
	ByHash  Strategy = "h"
)

// String names the strategy as messages do.
func (s Strategy) String() string {
	return map[Strategy]string{ByRange: "range", ByList: "list", ByHash: "hash"}[s]
}

// PartitionColumn is one part of a partition key: a column, or else an Expression.
type PartitionColumn struct {
	ID         ColumnID    `json:"id,omitempty"`
	Expression *Expression `json:"expression,omitempty"`
	Type       types.Ref   `json:"type"`
	// Collation is that by which bounds are compared. It is set if it is not that of Type.
	Collation types.Collation `json:"collation,omitempty"`
}

// Order returns the order of the key's values.
func (c PartitionColumn) Order() types.Order { return c.Type.OrderIn(c.Collation) }

// Reads reports whether a key, which may be nil, uses a column.
func (p *Partitioning) Reads(id ColumnID) bool {
	return p != nil && slices.ContainsFunc(p.Columns, func(c PartitionColumn) bool { return c.ID == id || c.Expression.Reads(id) })
}

// Uses returns the objects that the expressions and the collations of a key, which may be nil, name.
func (p *Partitioning) Uses() (ids []ID) {
	for i := 0; p != nil && i < len(p.Columns); i++ {
		ids = append(ids, p.Columns[i].Expression.uses()...)
		ids = append(ids, ID(p.Columns[i].Collation.ID()))
	}
	return ids
}

// Bound says which keys belong to a partition. It has the fields of its parent's strategy, unless it is the Default.
type Bound struct {
	Default bool         `json:"default,omitempty"`
	In      []BoundValue `json:"in,omitempty"`
	// From is in the range, and To is not.
	From      []BoundValue `json:"from,omitempty"`
	To        []BoundValue `json:"to,omitempty"`
	Modulus   uint64       `json:"modulus,omitempty"`
	Remainder uint64       `json:"remainder,omitempty"`
}

// BoundValue is a value in its stored form, or else is Infinite.
type BoundValue struct {
	Stored   []byte   `json:"stored,omitempty"`
	Infinite Infinity `json:"infinite,omitempty"`
}

// Infinity is an end of all values, or 0 for a value between them.
type Infinity int8

// The ends. Their numbers are part of the data format.
const (
	MinValue Infinity = -1
	MaxValue Infinity = 1
)

// NewBoundValue returns one that is not Infinite.
func NewBoundValue(v types.Value) BoundValue { return BoundValue{Stored: types.AppendStored(nil, v)} }

// Value returns NULL for one that is Infinite.
func (b BoundValue) Value() types.Value {
	if b.Infinite != 0 {
		return types.Null
	}
	v, _ := types.DecodeStored(b.Stored)
	return v
}

// IsPartitioned reports whether the table's rows are in its partitions.
func (t *Table) IsPartitioned() bool { return t.Partitioning != nil }

// IsPartition reports whether the table holds a part of its parent's rows.
func (t *Table) IsPartition() bool { return t.Bound != nil }

// PartitionPath returns a table and then, if it is a partition, each table above it.
func (c *Catalog) PartitionPath(table *Table) []*Table {
	if !table.IsPartition() {
		return []*Table{table}
	}
	return append([]*Table{table}, c.Ancestors(table)...)
}

// Root returns the topmost table of which one is a partition, or else the table itself.
func (c *Catalog) Root(table *Table) *Table {
	path := c.PartitionPath(table)
	return path[len(path)-1]
}

// PartitionTree returns a table and then, if it is partitioned, each table below it.
func (c *Catalog) PartitionTree(table *Table) []*Table {
	if !table.IsPartitioned() {
		return []*Table{table}
	}
	return append([]*Table{table}, c.Descendants(table)...)
}

// Leaves returns the tables that hold a partitioned table's rows, or else the table itself.
func (c *Catalog) Leaves(table *Table) []*Table {
	return slices.DeleteFunc(c.PartitionTree(table), (*Table).IsPartitioned)
}

// AttachedTo returns the position of the table's index that is a partition of the one with an OID, or -1.
func (t *Table) AttachedTo(parent ID) int {
	return slices.IndexFunc(t.Indexes, func(index Index) bool { return index.Parent == parent })
}

// IsValid reports whether an index of a table has all its rows. That of a partitioned one needs an index attached in each partition.
func (c *Catalog) IsValid(table *Table, index *Index) bool {
	if !table.IsPartitioned() {
		return true
	}
	for _, partition := range c.Children(table.ID) {
		position := partition.AttachedTo(index.OID())
		if position < 0 || !c.IsValid(partition, &partition.Indexes[position]) {
			return false
		}
	}
	return true
}

// ReferrersOfRows returns the foreign keys that may refer to a table's rows: its Referrers and, for a partition,
// those of the tables above it. It leaves out the copies that partitions have of their parents' keys.
func (c *Catalog) ReferrersOfRows(table *Table) (references []Reference) {
	for _, holder := range c.PartitionPath(table) {
		references = append(references, c.Referrers(holder.ID)...)
	}
	return slices.DeleteFunc(references, func(r Reference) bool { return r.CopyOf != "" })
}
