package spill

import (
	"bufio"
	"context"
	"crypto/sha256"
	"encoding/binary"
	"hash/maphash"

	"github.com/eddydb/eddy/storage"
)

const (
	// A slot is a key's digest and its number. An empty one is zeros, and follows those of its bucket that are in use.
	slotSize   = sha256.Size + 8
	bucketSize = 64 * slotSize
)

// digest stands for a key, so that slots have one size.
type digest = [sha256.Size]byte

// hashFile is a hash table in a file. When a bucket overflows, every bucket is split in two.
type hashFile struct {
	space Space
	file  *storage.Scratch
	seed  maphash.Seed
	// bits is how many of a hash's first bits choose its bucket.
	bits   int
	bucket [bucketSize]byte
}

// slot is the place of a key, or the place where it would go.
type slot struct {
	digest digest
	number int
	offset int64
	// bucketFull is set if the key is absent and has no place.
	bucketFull bool
}

func newHashFile(space Space) (*hashFile, error) {
	file, err := space.Disk.NewScratch()
	if err != nil {
		return nil, err
	}
	if err := file.Append(make([]byte, bucketSize)); err != nil {
		discard(file)
		return nil, err
	}
	return &hashFile{space: space, file: file, seed: maphash.MakeSeed()}, nil
}

func (h *hashFile) bucketOf(d digest, bits int) int64 {
	return int64(maphash.Comparable(h.seed, d) >> (64 - bits))
}

func (h *hashFile) find(key []byte) (slot, error) { return h.findDigest(sha256.Sum256(key)) }

func (h *hashFile) findDigest(wanted digest) (slot, error) {
	start := h.bucketOf(wanted, h.bits) * bucketSize
	if err := h.file.Read(h.bucket[:], start); err != nil {
		return slot{}, err
	}
	for at := 0; at < bucketSize; at += slotSize {
		stored := digest(h.bucket[at:])
		if stored == wanted || stored == (digest{}) {
			number := binary.LittleEndian.Uint64(h.bucket[at+sha256.Size:])
			return slot{digest: wanted, number: int(number), offset: start + int64(at)}, nil
		}
	}
	return slot{digest: wanted, bucketFull: true}, nil
}

// store writes a number to the slot that find has just returned.
func (h *hashFile) store(s slot, number int) error {
	for s.bucketFull {
		if err := h.split(); err != nil {
			return err
		}
		var err error
		s, err = h.findDigest(s.digest)
		if err != nil {
			return err
		}
	}
	stored := append(h.bucket[:0], s.digest[:]...)
	stored = binary.LittleEndian.AppendUint64(stored, uint64(number))
	return h.file.Overwrite(stored, s.offset)
}

// split replaces the file with one of twice as many buckets.
func (h *hashFile) split() error {
	larger, err := h.space.Disk.NewScratch()
	if err != nil {
		return err
	}
	if err := h.writeHalves(larger); err != nil {
		discard(larger)
		return err
	}
	discard(h.file)
	h.file = larger
	h.bits++
	return nil
}

func (h *hashFile) writeHalves(to *storage.Scratch) error {
	out := bufio.NewWriterSize(appender{to}, h.space.bufferSize(4))
	halves := make([]byte, 2*bucketSize)
	for start := int64(0); start < h.file.Size(); start += bucketSize {
		if err := context.Cause(h.space.Cancel); err != nil {
			return err
		}
		if err := h.file.Read(h.bucket[:], start); err != nil {
			return err
		}
		clear(halves)
		ends := [2]int{0, bucketSize}
		for at := 0; at < bucketSize && digest(h.bucket[at:]) != (digest{}); at += slotSize {
			half := h.bucketOf(digest(h.bucket[at:]), h.bits+1) % 2
			ends[half] += copy(halves[ends[half]:], h.bucket[at:at+slotSize])
		}
		if _, err := out.Write(halves); err != nil {
			return err
		}
	}
	return out.Flush()
}
