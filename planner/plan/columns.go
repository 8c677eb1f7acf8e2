package plan

import (
	"iter"
	"math/bits"
	"slices"
)

// Column numbers a column within one plan. Zero is no column.
type Column int32

// Columns is a set of columns. Only Add modifies its receiver.
type Columns []uint64

// Add puts columns in the set.
func (s *Columns) Add(columns ...Column) {
	for _, c := range columns {
		for int(c/64) >= len(*s) {
			*s = append(*s, 0)
		}
		(*s)[c/64] |= 1 << (c % 64)
	}
}

// Has reports whether c is in the set.
func (s Columns) Has(c Column) bool { return s.word(int(c/64))&(1<<(c%64)) != 0 }

// Empty reports whether the set has no columns.
func (s Columns) Empty() bool { return !s.Intersects(s) }

// Intersects reports whether the sets share a column.
func (s Columns) Intersects(other Columns) bool {
	for i, word := range s {
		if word&other.word(i) != 0 {
			return true
		}
	}
	return false
}

// With returns the set with more columns.
func (s Columns) With(columns ...Column) Columns {
	s = slices.Clone(s)
	s.Add(columns...)
	return s
}

// Union returns the columns in either set.
func (s Columns) Union(other Columns) Columns {
	return combine(s, other, func(a, b uint64) uint64 { return a | b })
}

// Intersection returns the columns in both sets.
func (s Columns) Intersection(other Columns) Columns {
	return combine(s, other, func(a, b uint64) uint64 { return a & b })
}

// Without returns the columns that are not in other.
func (s Columns) Without(other Columns) Columns {
	return combine(s, other, func(a, b uint64) uint64 { return a &^ b })
}

// All yields the columns in order.
func (s Columns) All() iter.Seq[Column] {
	return func(yield func(Column) bool) {
		for i, word := range s {
			for ; word != 0; word &= word - 1 {
				if !yield(Column(i*64 + bits.TrailingZeros64(word))) {
					return
				}
			}
		}
	}
}

func (s Columns) word(i int) uint64 {
	if i < len(s) {
		return s[i]
	}
	return 0
}

func combine(a, b Columns, op func(a, b uint64) uint64) Columns {
	result := make(Columns, max(len(a), len(b)))
	for i := range result {
		result[i] = op(a.word(i), b.word(i))
	}
	return result
}
