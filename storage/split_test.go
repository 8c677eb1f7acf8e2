package storage

import (
	"bytes"
	"slices"
	"testing"

	"pgregory.net/rapid"
)

func TestPiecesCoverTheRest(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		keys := rapid.SliceOfN(rapid.SliceOfN(rapid.SampledFrom([]byte{0, 1, 0x80, 0xff}), 0, 12), 3, 3).Draw(t, "keys")
		slices.SortFunc(keys, bytes.Compare)
		next, end := keys[1], append(slices.Clip(keys[2]), 0)
		pieces := interpolate(keys[0], next, keys[2], end)
		for _, piece := range pieces {
			if !bytes.Equal(piece.Start, next) || bytes.Compare(piece.Start, piece.End) >= 0 {
				t.Fatalf("%x follows %x", piece, next)
			}
			next = piece.End
		}
		if !bytes.Equal(next, end) || len(pieces) > maxPieces {
			t.Fatalf("%d pieces end at %x", len(pieces), next)
		}
	})
}
