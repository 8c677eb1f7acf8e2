package functions

import (
	"encoding/binary"
	"math/bits"

	"github.com/eddydb/eddy/sql/types"
)

// Applications make the keys of advisory locks and the numbers of shards with these, so
// the values are PostgreSQL's on a little-endian machine: Bob Jenkins's lookup3.
func addHashFunctions(r *Registry) {
	r.Add(
		pure("hashtext", takes(types.Text), types.Int4, converting(func(v types.Value) types.Value {
			return types.NewInt(int64(int32(lookup3(v.Str(), 0))))
		})),
		pure("hashtextextended", takes(types.Text, types.Int8), types.Int8, binaryValue(func(text, seed types.Value) (types.Value, error) {
			return types.NewInt(int64(lookup3(text.Str(), uint64(seed.Int())))), nil
		})),
	)
}

type hashState [3]uint32

const hashBlock = 12

func lookup3(text string, seed uint64) uint64 {
	start := 0x9e3779b9 + uint32(len(text)) + 3923095
	h := hashState{start, start, start}
	if seed != 0 {
		h[0] = h[0] + uint32(seed>>32)
		h[1] = h[1] + uint32(seed)
		h.mix()
	}
	for ; len(text) >= hashBlock; text = text[hashBlock:] {
		h.add([hashBlock]byte([]byte(text[:hashBlock])))
		h.mix()
	}
	var last [hashBlock]byte
	copy(last[9:], text[copy(last[:8], text):]) // the low byte of the third word stays empty
	h.add(last)
	for i, rotation := range [...]int{14, 11, 25, 16, 4, 14, 24} {
		changed, source := &h[(i+2)%3], h[(i+1)%3]
		*changed = (*changed ^ source) - bits.RotateLeft32(source, rotation)
	}
	return uint64(h[1])<<32 | uint64(h[2])
}

func (h *hashState) add(block [hashBlock]byte) {
	for i := range h {
		h[i] += binary.LittleEndian.Uint32(block[4*i:])
	}
}

func (h *hashState) mix() {
	for i, rotation := range [...]int{4, 6, 8, 16, 19, 4} {
		changed, source := &h[i%3], &h[(i+2)%3]
		*changed = (*changed - *source) ^ bits.RotateLeft32(*source, rotation)
		*source += h[(i+1)%3]
	}
}
