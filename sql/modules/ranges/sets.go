package ranges

import (
	"cmp"
	"slices"

	"github.com/eddydb/eddy/sql/modules/typed"
	"github.com/eddydb/eddy/sql/types"
)

// Cut is a place between values: just before or after one, or beyond all of them.
type Cut struct {
	// Infinity is -1 or +1 if there is no Value.
	Infinity int
	Value    types.Value
	After    bool
}

func (c Cut) compare(other Cut) int {
	if c.Infinity != 0 || other.Infinity != 0 {
		return cmp.Compare(c.Infinity, other.Infinity)
	}
	if order := types.NaturalOrder.Compare(c.Value, other.Value); order != 0 || c.After == other.After {
		return order
	}
	if c.After {
		return 1
	}
	return -1
}

func (c Cut) before(other Cut) bool { return c.compare(other) < 0 }

func lesser(a, b Cut) Cut {
	if b.before(a) {
		return b
	}
	return a
}

func greater(a, b Cut) Cut {
	if a.before(b) {
		return b
	}
	return a
}

// Span is the values between two cuts, of which Lower comes first.
type Span struct{ Lower, Upper Cut }

// Set is spans in order, with gaps between them. That of a range has at most one.
type Set []Span

// Only returns the set of one value.
func Only(v types.Value) Set { return Set{{Cut{Value: v}, Cut{Value: v, After: true}}} }

// normalized sorts spans in place, and joins those that meet.
func normalized(spans []Span) (set Set) {
	slices.SortStableFunc(spans, func(a, b Span) int { return a.Lower.compare(b.Lower) })
	for _, span := range spans {
		if last := len(set) - 1; last >= 0 && !set[last].Upper.before(span.Lower) {
			set[last].Upper = greater(set[last].Upper, span.Upper)
		} else {
			set = append(set, span)
		}
	}
	return set
}

func (s Set) union(other Set) Set { return normalized(slices.Concat(s, other)) }

// Hull returns the smallest range around a set that is not empty.
func (s Set) Hull() Span { return Span{s[0].Lower, s[len(s)-1].Upper} }

func (s Set) merged() Set {
	if len(s) == 0 {
		return nil
	}
	return Set{s.Hull()}
}

func (s Set) intersection(other Set) (common Set) {
	for len(s) > 0 && len(other) > 0 {
		span := Span{greater(s[0].Lower, other[0].Lower), lesser(s[0].Upper, other[0].Upper)}
		if span.Lower.before(span.Upper) {
			common = append(common, span)
		}
		if s[0].Upper.before(other[0].Upper) {
			s = s[1:]
		} else {
			other = other[1:]
		}
	}
	return common
}

func (s Set) difference(other Set) Set {
	var gaps Set
	from := Cut{Infinity: -1}
	for _, span := range other {
		gaps = append(gaps, Span{from, span.Lower})
		from = span.Upper
	}
	return s.intersection(append(gaps, Span{from, Cut{Infinity: 1}}))
}

// Overlaps reports whether two sets have a value in common.
func (s Set) Overlaps(other Set) bool { return len(s.intersection(other)) > 0 }

func (s Set) contains(other Set) bool {
	for _, span := range other {
		for len(s) > 0 && s[0].Upper.before(span.Upper) {
			s = s[1:]
		}
		if len(s) == 0 || span.Lower.before(s[0].Lower) {
			return false
		}
	}
	return true
}

// ofHulls returns a test of two sets that goes by their ends, and that no empty set passes.
func ofHulls(holds func(a, b Span) bool) func(a, b Set) bool {
	return func(a, b Set) bool { return len(a) > 0 && len(b) > 0 && holds(a.Hull(), b.Hull()) }
}

func putRange(s Set) types.Value {
	if len(s) == 0 {
		return types.NewRecord(nil)
	}
	var items []types.Value
	for _, c := range []Cut{s[0].Lower, s[0].Upper} {
		items = append(items, types.NewInt(int64(c.Infinity)), c.Value, types.NewBool(c.After))
	}
	return types.NewRecord(items)
}

func getRange(v types.Value) Set {
	items := v.List().Items
	if len(items) == 0 {
		return nil
	}
	cut := func(items []types.Value) Cut { return Cut{int(items[0].Int()), items[1], items[2].Bool()} }
	return Set{{cut(items), cut(items[3:])}}
}

func putMultirange(s Set) types.Value {
	return types.NewRecord(typed.Map(s, func(span Span) types.Value { return putRange(Set{span}) }))
}

func getMultirange(v types.Value) Set {
	return typed.Map(v.List().Items, func(item types.Value) Span { return getRange(item)[0] })
}

// SetOf returns a value of a range, of a multirange, or else of their subtype.
func SetOf(t *types.Type, v types.Value) Set {
	switch {
	case t.Range != nil:
		return getMultirange(v)
	case t.Subtype != nil:
		return getRange(v)
	}
	return Only(v)
}
