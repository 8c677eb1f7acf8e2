package terms

import (
	"bytes"
	"slices"

	"github.com/eddydb/eddy/storage"
)

// Query is a set of rows, described by their terms. The zero Query has no row.
type Query struct {
	Kind Kind
	// Exact is set if every row in the set passes the conditions that it was made for.
	Exact bool

	// Packed is set if its terms may have rows in runs too.
	Packed bool

	Term []byte

	// Spans are ascending and do not overlap. Accept, if not nil, picks among the terms in them.
	Spans  []storage.Span
	Accept func(term []byte) bool
	// family, if not nil, is a prefix of Spans under which no row has two terms.
	family []byte

	Parts  []Query
	Needed int
}

// Kind says which rows a Query has.
type Kind uint8

// The kinds of Query, with the fields that each uses.
const (
	NoRow    Kind = iota
	EveryRow      // the index cannot help, so the table is read
	WithTerm      // the rows that have Term
	WithKey       // the rows whose own key starts with Term
	InSpans       // the rows that have a term in Spans
	InEnough      // the rows that are in at least Needed of Parts
)

// MaxParts bounds the Parts of a query that needs more than one of them. Any others are left to the recheck.
const MaxParts = 32

var (
	noRow    = Query{Exact: true}
	everyRow = Query{Kind: EveryRow}
	// afterAll is greater than any value's key, and than any byte of a text.
	afterAll = []byte{0xff}
)

// None returns the query for a condition that no row passes.
func None() Query { return noRow }

func withTerm(term []byte) Query { return Query{Kind: WithTerm, Term: term, Exact: true} }

// inSpans is for a family of terms, of which a row has at most one.
func inSpans(family string, spans ...storage.Span) Query {
	return Query{Kind: InSpans, Spans: spans, family: append([]byte{}, family...), Exact: true}
}

// Lossy returns q as a query whose rows must be rechecked.
func (q Query) Lossy() Query {
	q.Exact = q.Kind == NoRow
	return q
}

// AllOf returns the intersection of queries. It may modify the slice.
func AllOf(queries ...Query) Query {
	all := Query{Kind: InEnough, Exact: true}
	for _, q := range queries {
		all.Exact = all.Exact && q.Exact
		switch {
		case q.Kind == NoRow:
			return noRow
		case q.Kind == EveryRow:
		case q.Kind == InEnough && q.Needed == len(q.Parts):
			for _, part := range q.Parts {
				all.require(part)
			}
		default:
			all.require(q)
		}
	}
	all.Needed = len(all.Parts)
	return all.simplified()
}

// require adds a part to an intersection. Two bounds on one column become one span, which is far less to read.
func (q *Query) require(part Query) {
	for i := range q.Parts {
		other := &q.Parts[i]
		switch {
		case part.Kind == WithTerm && other.Kind == WithTerm && bytes.Equal(part.Term, other.Term):
			return
		case part.family != nil && other.family != nil && bytes.Equal(part.family, other.family):
			other.Spans = commonSpans(other.Spans, part.Spans)
			other.Accept = both(other.Accept, part.Accept)
			return
		}
	}
	if len(q.Parts) == MaxParts {
		q.Exact = false
		return
	}
	q.Parts = append(q.Parts, part)
}

func commonSpans(a, b []storage.Span) (common []storage.Span) {
	for len(a) > 0 && len(b) > 0 {
		if bytes.Compare(a[0].End, b[0].End) > 0 {
			a, b = b, a
		}
		span := a[0]
		if bytes.Compare(span.Start, b[0].Start) < 0 {
			span.Start = b[0].Start
		}
		if bytes.Compare(span.Start, span.End) < 0 {
			common = append(common, span)
		}
		a = a[1:]
	}
	return common
}

func both(a, b func([]byte) bool) func([]byte) bool {
	switch {
	case a == nil:
		return b
	case b == nil:
		return a
	}
	return func(term []byte) bool { return a(term) && b(term) }
}

// AnyOf returns the union of queries.
func AnyOf(queries ...Query) Query {
	union := Query{Kind: InEnough, Needed: 1, Exact: true}
	for _, q := range queries {
		union.Exact = union.Exact && (q.Exact || q.Kind == NoRow)
		switch {
		case q.Kind == NoRow:
		case q.Kind == EveryRow:
			return everyRow
		case q.Kind == InEnough && q.Needed == 1:
			union.Parts = append(union.Parts, q.Parts...)
		default:
			union.Parts = append(union.Parts, q)
		}
	}
	return union.simplified()
}

// atLeast returns the rows that have at least so many of some distinct terms. They must be rechecked.
func atLeast(needed int, parts []Query) Query {
	// A row with n of the terms has at least n - 1 of those that are left when one is taken away.
	dropped := max(0, min(len(parts)-MaxParts, needed-1))
	return Query{Kind: InEnough, Parts: parts[dropped:], Needed: needed - dropped}.simplified()
}

func (q Query) simplified() Query {
	switch {
	case q.Needed <= 0:
		return everyRow
	case q.Needed > len(q.Parts):
		return noRow
	case len(q.Parts) == 1:
		only := q.Parts[0]
		only.Exact = q.Exact
		return only
	}
	return q
}

// Under returns q with a prefix before each of its terms, and with Packed set as given.
func (q Query) Under(prefix []byte, packed bool) Query {
	q.Packed = packed
	switch q.Kind {
	case WithTerm:
		q.Term = slices.Concat(prefix, q.Term)
	case InSpans:
		spans := make([]storage.Span, len(q.Spans))
		for i, span := range q.Spans {
			spans[i] = storage.Span{Start: slices.Concat(prefix, span.Start), End: slices.Concat(prefix, span.End)}
		}
		q.Spans = spans
		if q.family != nil {
			q.family = slices.Concat(prefix, q.family)
		}
	case InEnough:
		parts := make([]Query, len(q.Parts))
		for i, part := range q.Parts {
			parts[i] = part.Under(prefix, packed)
		}
		q.Parts = parts
	}
	return q
}

// Leaves counts the terms and the lists of spans in q.
func (q Query) Leaves() int {
	count := 0
	for _, part := range q.Parts {
		count += part.Leaves()
	}
	return max(count, 1)
}

// each returns a query for each of some items.
func each[T any](items []T, query func(T) Query) []Query {
	queries := make([]Query, len(items))
	for i, item := range items {
		queries[i] = query(item)
	}
	return queries
}
