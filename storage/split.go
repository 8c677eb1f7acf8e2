package storage

import (
	"bytes"
	"encoding/binary"
	"slices"
)

// maxPieces bounds what Split returns. Each piece costs a seek, even if it is empty.
const maxPieces = 512

// Split cuts what is left of a span, from a key on, into pieces that are each about as wide
// as the part before that key. It knows only the first and the last key, so they may be uneven.
func (v *View) Split(span Span, from []byte) ([]Span, error) {
	ends := [2][]byte{from, from} // the first key and the last
	for i := range ends {
		err := withCursor(v.snapshot.data, span, i == 1, func(c cursor) error {
			if c.Valid() && bytes.Compare(c.Key(), from) > 0 == c.reverse {
				ends[i] = bytes.Clone(c.Key())
			}
			return nil
		})
		if err != nil {
			return nil, err
		}
	}
	return interpolate(ends[0], from, ends[1], span.End), nil
}

// interpolate reads keys as numbers: the eight bytes after those that first and last share.
func interpolate(first, from, last, end []byte) (pieces []Span) {
	shared := 0
	for shared < min(len(first), len(last)) && first[shared] == last[shared] {
		shared++
	}
	number := func(key []byte) uint64 {
		var digits [8]byte
		copy(digits[:], key[shared:])
		return binary.BigEndian.Uint64(digits[:])
	}
	at, stop := number(from), number(last)
	for width := max(at-number(first), (stop-at)/maxPieces+1); stop-at > width; {
		at += width
		cut := binary.BigEndian.AppendUint64(slices.Clip(last[:shared]), at)
		pieces = append(pieces, Span{from, cut})
		from = cut
	}
	return append(pieces, Span{from, end})
}

// Rescan is Scan, forwards, of a part of a span that Scan has been given. Unlike Scan, it may
// be called by several goroutines at once.
func (v *View) Rescan(span Span, visit func(key, value []byte) error) error {
	return withCursor(v.snapshot.data, span, false, func(stored cursor) error {
		stored.long = true
		return v.merge(stored, span, visit)
	})
}
