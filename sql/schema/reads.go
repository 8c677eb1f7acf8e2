package schema

import (
	"maps"
	"slices"
	"sync/atomic"
)

// maxCountDrift is the factor by which Len may change before an estimate that was made from it no longer holds.
const maxCountDrift = 3

// Reads is what one computation has asked of a catalog. One goroutine records it. After Stop, it is safe for concurrent use.
type Reads struct {
	origin *version
	// recording is nil after Stop, which moves its keys to keys.
	recording map[Key]struct{}
	keys      []Key
	// confirmed is the last version in which the reads were found to hold.
	confirmed atomic.Pointer[version]
}

// Record returns a view of the catalog that notes every read, also those of the catalogs and the Rights that come from it.
func (c *Catalog) Record() (*Catalog, *Reads) {
	reads := &Reads{origin: c.version, recording: map[Key]struct{}{}}
	return reads.View(c), reads
}

// View returns a view of another catalog, whose reads count as if they were of the first.
func (r *Reads) View(c *Catalog) *Catalog { return &Catalog{version: c.version, reads: r} }

// Unrecorded returns the catalog behind a view. The view's reads then hold in no other, since anything may be read.
// It is for a cache, whose users would otherwise not record what its contents depend on.
func (c *Catalog) Unrecorded() *Catalog {
	c.note(Key{kind: allObjects})
	return &c.plain
}

func (c *Catalog) note(key Key) {
	if c.reads != nil && c.reads.recording != nil {
		c.reads.recording[key] = struct{}{}
	}
}

// Stop ends the recording. The views go on answering.
func (r *Reads) Stop() {
	r.keys = slices.AppendSeq(make([]Key, 0, len(r.recording)), maps.Keys(r.recording))
	r.recording = nil
}

// Keys returns what has been read, in no order.
func (r *Reads) Keys() []Key { return r.keys }

// HoldIn reports whether a catalog answers every read as the recorded one did. Asking about the same one again costs nothing.
func (r *Reads) HoldIn(c *Catalog) bool {
	if c.version == r.origin || c.version == r.confirmed.Load() {
		return true
	}
	for _, key := range r.keys {
		if !sameAnswer(key, r.origin, c.version) {
			return false
		}
	}
	r.confirmed.Store(c.version)
	return true
}

func sameAnswer(key Key, a, b *version) bool {
	switch key.kind {
	case allObjects:
		return a.objects.equal(b.objects)
	case objectCount:
		return max(a.count, b.count) <= maxCountDrift*min(a.count, b.count)
	case objectWithID:
		return a.objects.get(key.id) == b.objects.get(key.id)
	case objectWithName:
		return find(a.names, key).equal(find(b.names, key))
	}
	return find(a.groups, key).equal(find(b.groups, key))
}
