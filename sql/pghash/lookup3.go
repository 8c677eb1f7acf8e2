package pghash

import (
	"encoding/binary"
	"math/bits"
)

// seed is the one that PostgreSQL uses for partitions.
const seed uint64 = 0x7A5B22367996DCFD

// state is the three words of Bob Jenkins's lookup3 hash.
type state [3]uint32

// blockSize is the number of bytes that one round takes in.
const blockSize = 12

// ofBytes hashes data as a little-endian PostgreSQL server does.
func ofBytes(data []byte) uint64 {
	start := 0x9e3779b9 + 3923095 + uint32(len(data))
	s := state{start + uint32(seed>>32), start + uint32(seed&(1<<32-1)), start}
	s.mix()
	for ; len(data) >= blockSize; data = data[blockSize:] {
		for i := range s {
			s[i] += binary.LittleEndian.Uint32(data[4*i:])
		}
		s.mix()
	}
	var tail [blockSize]byte
	copy(tail[:], data)
	s[0] += binary.LittleEndian.Uint32(tail[0:])
	s[1] += binary.LittleEndian.Uint32(tail[4:])
	s[2] += binary.LittleEndian.Uint32(tail[8:]) << 8 // PostgreSQL leaves the lowest byte free
	s.finish()
	return uint64(s[1])<<32 | uint64(s[2])
}

func (s *state) mix() {
	for i, rotation := range [...]int{4, 6, 8, 16, 19, 4} {
		this, next, previous := &s[i%3], &s[(i+1)%3], &s[(i+2)%3]
		*this -= *previous
		*this ^= bits.RotateLeft32(*previous, rotation)
		*previous += *next
	}
}

func (s *state) finish() {
	for i, rotation := range [...]int{14, 11, 25, 16, 4, 14, 24} {
		this, previous := &s[(i+2)%3], s[(i+1)%3]
		*this ^= previous
		*this -= bits.RotateLeft32(previous, rotation)
	}
}
