package storage

import (
	"bytes"
	"slices"
)

// MaxReadSpans bounds a ReadSet. Past it, the spans of each index are joined
// into one, which can only overstate what was read.
const MaxReadSpans = 4096

// ReadSet records the keys that a reader depends on, present or not.
type ReadSet struct {
	spans []Span
	// joined counts the leading spans that came from widening.
	joined int
}

// Spans returns what was read, in order and without overlaps.
func (r *ReadSet) Spans() []Span {
	r.merge(func(last, next Span) bool { return bytes.Compare(next.Start, last.End) <= 0 })
	r.joined = 0
	return r.spans
}

func (r *ReadSet) contains(key []byte) bool {
	return slices.ContainsFunc(r.spans, func(s Span) bool { return s.Contains(key) })
}

func (r *ReadSet) addKey(key []byte) {
	if !slices.ContainsFunc(r.spans[:r.joined], func(s Span) bool { return s.Contains(key) }) {
		end := append(append(make([]byte, 0, len(key)+1), key...), 0)
		r.add(Span{end[:len(key)], end})
	}
}

func (r *ReadSet) addSpan(span Span) {
	r.add(Span{bytes.Clone(span.Start), bytes.Clone(span.End)})
}

func (r *ReadSet) add(span Span) {
	r.spans = append(r.spans, span)
	if len(r.spans)-r.joined > MaxReadSpans && len(r.Spans()) > MaxReadSpans/2 {
		r.merge(func(last, next Span) bool {
			return bytes.Equal(last.Start[:PrefixLength], next.Start[:PrefixLength])
		})
		r.joined = len(r.spans)
	}
}

// merge sorts the spans and joins each to the one before where join says so.
func (r *ReadSet) merge(join func(last, next Span) bool) {
	slices.SortFunc(r.spans, func(a, b Span) int { return bytes.Compare(a.Start, b.Start) })
	merged := r.spans[:0]
	for _, span := range r.spans {
		if len(merged) == 0 || !join(merged[len(merged)-1], span) {
			merged = append(merged, span)
		} else if last := &merged[len(merged)-1]; bytes.Compare(span.End, last.End) > 0 {
			last.End = span.End
		}
	}
	clear(r.spans[len(merged):])
	r.spans = merged
}
