package jsondoc

import (
	"encoding/binary"
	"math"
	"sort"
	"strings"
)

// An outline says where each part of a document's long containers starts. With it, a key is found by a binary search and
// an element at once. It is stored beside a jsonb's text, so its layout is part of the data format:
//
//	width                     one byte: 2 or 4, the size of each little-endian number that follows
//	count                     of the long containers
//	count × (end, last)       by rising end: the offset after the container, and how many starts there are up to its last
//	starts                    of each element, or of each member's key
//
// A short container is not listed, as it is read faster than it is looked up.
type outline string

// longContainer is the most bytes that a container outside the outline has.
const longContainer = 64

// Outline returns the outline of a document, which is empty if it has no long container.
func Outline(document string) string { return string(outlineOf(document, 0)) }

// WithOutline returns a whole document, given what Outline returned for it.
func WithOutline(document, itsOutline string) Value {
	return Value{Text: document, outline: outline(itsOutline)}
}

// Outlined gives v an outline if it has none, so that a walk through every
// level does not read the innermost once for each level above it.
func (v Value) Outlined() Value {
	if v.outline == "" {
		v.outline = outlineOf(v.Text, v.offset)
	}
	return v
}

// outlineOf outlines a text that stands at an offset in its document.
func outlineOf(text string, offset int) outline {
	if len(text) <= longContainer || kindOf(text[0]).Scalar() {
		return ""
	}
	type container struct{ start, firstPart int }
	open := make([]container, 0, 8)
	pending := make([]int, 0, 32) // the starts of the parts of the open containers
	table := make([]int, 0, 8)
	starts := make([]int, 0, 32)
	isValue := false // whether the token follows a key
	for i := 0; i < len(text); {
		end := tokenEnd(text, i)
		if closes(text[i]) {
			closed := open[len(open)-1]
			open = open[:len(open)-1]
			if end-closed.start > longContainer {
				starts = append(starts, pending[closed.firstPart:]...)
				table = append(table, offset+end, len(starts))
			}
			pending = pending[:closed.firstPart]
		} else if !isValue {
			pending = append(pending, offset+i)
		}
		if text[i] == '[' || text[i] == '{' {
			open = append(open, container{i, len(pending)})
		}
		i = nextToken(text, end)
		isValue = strings.IndexByte(text[end:i], ':') >= 0
	}
	return encodeOutline(offset+len(text), []int{len(table) / 2}, table, starts)
}

func encodeOutline(largest int, lists ...[]int) outline {
	width := 2
	if largest > math.MaxUint16 {
		width = 4
	}
	encoded := append(make([]byte, 0, 128), byte(width))
	for _, list := range lists {
		for _, n := range list {
			encoded = binary.LittleEndian.AppendUint32(encoded, uint32(n))[:len(encoded)+width]
		}
	}
	return outline(encoded)
}

// number returns the nth number after the width.
func (o outline) number(n int) int {
	if o[0] == 2 {
		return int(o[1+2*n]) | int(o[2+2*n])<<8
	}
	return int(o[1+4*n]) | int(o[2+4*n])<<8 | int(o[3+4*n])<<16 | int(o[4+4*n])<<24
}

// directory is a container's entry in the outline.
type directory struct {
	first int // the position in the outline of its first part's start
	count int
}

// directory reports false if v, which is a container, is not in an outline.
func (v Value) directory() (directory, bool) {
	if v.outline == "" || len(v.Text) <= longContainer {
		return directory{}, false
	}
	containers := v.outline.number(0)
	end := v.offset + len(v.Text)
	at := sort.Search(containers, func(i int) bool { return v.outline.number(1+2*i) >= end })
	before := 0
	if at > 0 {
		before = v.outline.number(2 * at)
	}
	return directory{first: 1 + 2*containers + before, count: v.outline.number(2+2*at) - before}, true
}

// startOf returns the index in v's text of its ith element or key.
func (v Value) startOf(d directory, i int) int { return v.outline.number(d.first+i) - v.offset }

// valueOf returns v's ith element or member's value, which starts at an index of its text.
func (v Value) valueOf(d directory, i, start int) Value {
	end := len(v.Text) - 1
	if i+1 < d.count {
		end = v.startOf(d, i+1)
	}
	for separates(v.Text[end-1]) {
		end--
	}
	return v.slice(start, end)
}

// search finds a key of a canonical object.
func (v Value) search(d directory, name string) Value {
	for low, high := 0, d.count; low < high; {
		middle := (low + high) / 2
		start := v.startOf(d, middle)
		end := stringEnd(v.Text, start)
		switch order := compareNames(unquoted(v.Text[start:end]), name); {
		case order < 0:
			low = middle + 1
		case order > 0:
			high = middle
		default:
			return v.valueOf(d, middle, end+len(": "))
		}
	}
	return Value{}
}
