package schema

import (
	"cmp"
	"slices"
	"sort"

	"github.com/eddydb/eddy/sql/pghash"
	"github.com/eddydb/eddy/sql/types"
)

// PartitionMap finds the partitions of one table by their keys. It is immutable.
type PartitionMap struct {
	Table *Table
	// Partitions are in the order of their bounds, with the default last. All positions are in this list.
	Partitions []*Table
	// Default is the position of the default partition, or -1.
	Default int

	keyTypes []*types.Type
	orders   types.Orders
	// listed is sorted, with NULL last. ranges has an entry for each partition but the default.
	listed []listedValue
	ranges []keyRange
	// moduli has each modulus once, and remainders the partition for each modulus and remainder.
	moduli     []uint64
	remainders map[[2]uint64]int
}

type listedValue struct {
	value    types.Value
	position int
}

// edge is a place among the keys of a range partitioning: some leading values, and then an end of all that start with them.
type edge struct {
	values []types.Value
	rest   Infinity
}

type keyRange struct{ from, to edge }

func edgeOf(bound []BoundValue) (e edge) {
	for _, value := range bound {
		if value.Infinite != 0 {
			e.rest = value.Infinite
			break
		}
		e.values = append(e.values, value.Value())
	}
	return e
}

// PartitionMap returns that of one of the catalog's partitioned tables.
func (c *Catalog) PartitionMap(table *Table) *PartitionMap {
	partitions := c.group(idKey(childrenOfTable, table.ID))
	if known, ok := c.partitionMaps.Load(table); ok {
		return known.(*PartitionMap)
	}
	m := NewPartitionMap(table, listOf[*Table](partitions))
	c.partitionMaps.Store(table, m)
	return m
}

// NewPartitionMap returns the map that a table would have with some partitions, whose bounds must not overlap.
func NewPartitionMap(table *Table, partitions []*Table) *PartitionMap {
	m := &PartitionMap{Table: table, Default: -1, remainders: map[[2]uint64]int{}}
	for _, column := range table.Partitioning.Columns {
		m.keyTypes = append(m.keyTypes, column.Type.Type)
		m.orders = append(m.orders, column.Order())
	}
	m.Partitions = m.sorted(partitions)
	for position, partition := range m.Partitions {
		switch bound := partition.Bound; {
		case bound.Default:
			m.Default = position
		case bound.Modulus != 0:
			m.moduli = append(m.moduli, bound.Modulus)
			m.remainders[[2]uint64{bound.Modulus, bound.Remainder}] = position
		case bound.From != nil:
			m.ranges = append(m.ranges, keyRange{edgeOf(bound.From), edgeOf(bound.To)})
		default:
			for _, value := range bound.In {
				m.listed = append(m.listed, listedValue{value.Value(), position})
			}
		}
	}
	m.moduli = slices.Compact(m.moduli)
	slices.SortFunc(m.listed, func(a, b listedValue) int { return m.orders[0].Compare(a.value, b.value) })
	return m
}

func (m *PartitionMap) sorted(partitions []*Table) []*Table {
	starts := make(map[*Table]edge, len(partitions))
	for _, partition := range partitions {
		starts[partition] = m.start(partition.Bound)
	}
	return slices.SortedFunc(slices.Values(partitions), func(a, b *Table) int {
		byStart := m.compare(starts[a], starts[b])
		return cmp.Or(byStart, cmp.Compare(a.Bound.Modulus, b.Bound.Modulus), cmp.Compare(a.Bound.Remainder, b.Bound.Remainder))
	})
}

// start returns the least key within a bound. The default's follows all.
func (m *PartitionMap) start(bound *Bound) edge {
	switch {
	case bound.Default:
		return edge{rest: MaxValue}
	case bound.In == nil:
		return edgeOf(bound.From)
	}
	return edge{values: []types.Value{slices.MinFunc(edgeOf(bound.In).values, m.orders[0].Compare)}}
}

func (m *PartitionMap) compare(a, b edge) int {
	for i := range min(len(a.values), len(b.values)) {
		if order := m.orders[i].Compare(a.values[i], b.values[i]); order != 0 {
			return order
		}
	}
	switch {
	case len(a.values) < len(b.values):
		return int(a.rest)
	case len(a.values) > len(b.values):
		return -int(b.rest)
	}
	return cmp.Compare(a.rest, b.rest)
}

// Find returns the position of the partition to which a key belongs, or -1.
func (m *PartitionMap) Find(key []types.Value) int {
	switch m.Table.Partitioning.Strategy {
	case ByHash:
		hash := pghash.OfKey(m.keyTypes, key)
		for _, modulus := range m.moduli {
			if position, found := m.remainders[[2]uint64{modulus, hash % modulus}]; found {
				return position
			}
		}
	case ByList:
		i := m.firstListed(edge{values: key})
		if i < len(m.listed) && m.orders[0].Compare(m.listed[i].value, key[0]) == 0 {
			return m.listed[i].position
		}
	case ByRange:
		point := edge{values: key}
		i := m.firstRange(point)
		if i < len(m.ranges) && m.compare(m.ranges[i].from, point) <= 0 && !slices.ContainsFunc(key, types.Value.IsNull) {
			return i
		}
	}
	return m.Default
}

// firstListed returns the place of the first listed value that is not before an edge.
func (m *PartitionMap) firstListed(from edge) int {
	return sort.Search(len(m.listed), func(i int) bool { return m.compare(edge{values: []types.Value{m.listed[i].value}}, from) >= 0 })
}

// firstRange returns the position of the first range that ends after an edge.
func (m *PartitionMap) firstRange(from edge) int {
	return sort.Search(len(m.ranges), func(i int) bool { return m.compare(m.ranges[i].to, from) > 0 })
}

// KeyLimit is one end of some keys. They start with Values or, if it is Exclusive, lie beyond all that do.
type KeyLimit struct {
	Values    []types.Value
	Exclusive bool
}

// edge returns the place of a limit that is on one side of its keys.
func (m *PartitionMap) edge(limit KeyLimit, side Infinity) edge {
	switch {
	case limit.Exclusive && len(limit.Values) == len(m.orders) && side == MaxValue:
		return edge{values: limit.Values}
	case limit.Exclusive:
		return edge{limit.Values, -side}
	}
	return edge{limit.Values, side}
}

// Between returns, in order, the positions of the range or list partitions that may have a key within two limits.
func (m *PartitionMap) Between(lower, upper KeyLimit) (positions []int) {
	from, to := m.edge(lower, MinValue), m.edge(upper, MaxValue)
	for i := m.firstListed(from); i < m.firstListed(to); i++ {
		positions = append(positions, m.listed[i].position)
	}
	for i := m.firstRange(from); i < len(m.ranges) && m.compare(m.ranges[i].from, to) < 0; i++ {
		positions = append(positions, i)
	}
	if m.Default >= 0 {
		positions = append(positions, m.Default)
	}
	slices.Sort(positions)
	return slices.Compact(positions)
}

// IsEmptyRange reports whether no key is within a bound that has From and To.
func (m *PartitionMap) IsEmptyRange(bound *Bound) bool {
	return m.compare(edgeOf(bound.From), edgeOf(bound.To)) >= 0
}

// Overlap returns a partition, other than the default, that has some of the keys within a bound. It returns nil if there is none.
func (m *PartitionMap) Overlap(bound *Bound) *Table {
	for _, value := range bound.In {
		if position := m.Find([]types.Value{value.Value()}); position != m.Default {
			return m.Partitions[position]
		}
	}
	if bound.From != nil {
		i := m.firstRange(edgeOf(bound.From))
		if i < len(m.ranges) && m.compare(m.ranges[i].from, edgeOf(bound.To)) < 0 {
			return m.Partitions[i]
		}
	}
	for i := 0; bound.Modulus != 0 && i < len(m.Partitions); i++ {
		other := m.Partitions[i].Bound
		if modulus := min(bound.Modulus, other.Modulus); bound.Remainder%modulus == other.Remainder%modulus {
			return m.Partitions[i]
		}
	}
	return nil
}
