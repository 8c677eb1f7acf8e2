package storage

import (
	"bytes"

	"github.com/tidwall/btree"
)

// visitor is given keys in order. The key and value last only for the call.
type visitor = func(key, value []byte) error

// writeBuffer is a transaction's writes. A nil value is a deletion.
type writeBuffer struct {
	recent *btree.BTreeG[Write] // may be nil
	// spilled lies under recent, and may be nil.
	spilled *spilled
}

func newWriteTree() *btree.BTreeG[Write] {
	less := func(a, b Write) bool { return bytes.Compare(a.Key, b.Key) < 0 }
	return btree.NewBTreeGOptions(less, btree.Options{Degree: 16, NoLocks: true})
}

// frozen returns a copy that later writes do not change.
func (p writeBuffer) frozen() writeBuffer {
	if p.recent != nil {
		p.recent = p.recent.Copy()
	}
	return p
}

func (p writeBuffer) empty() bool {
	return (p.recent == nil || p.recent.Len() == 0) && p.spilled == nil
}

func (p writeBuffer) get(key []byte, path *btree.PathHint) (value []byte, found bool, err error) {
	if p.recent != nil {
		if w, found := p.recent.GetHint(Write{Key: key}, path); found {
			return w.Value, true, nil
		}
	}
	if !p.spilled.covers(key) {
		return nil, false, nil
	}
	encoded, err := readKey(p.spilled.data, key)
	if encoded == nil {
		return nil, false, err
	}
	return decodeSpilled(encoded), true, err
}

// over returns a key's value in a snapshot with these writes on top.
func (p writeBuffer) over(snapshot *Snapshot, key []byte) ([]byte, error) {
	if value, found, err := p.get(key, nil); found || err != nil {
		return value, err
	}
	return snapshot.get(key)
}

// scan visits the writes to a span, which lies within one index.
func (p writeBuffer) scan(span Span, reverse bool, visit visitor) error {
	if !p.spilled.covers(span.Start) {
		return p.scanRecent(span, reverse, visit)
	}
	visitSpilled := func(key, encoded []byte) error { return visit(key, decodeSpilled(encoded)) }
	return withCursor(p.spilled.data, span, reverse, func(below cursor) error {
		err := p.scanRecent(span, reverse, func(key, value []byte) error {
			if err := below.visitUntil(key, visitSpilled); err != nil {
				return err
			}
			return visit(key, value)
		})
		if err != nil {
			return err
		}
		return below.visitUntil(nil, visitSpilled)
	})
}

func (p writeBuffer) scanRecent(span Span, reverse bool, visit visitor) (err error) {
	p.eachRecent(span, reverse, func(w Write) bool {
		err = visit(w.Key, w.Value)
		return err == nil
	})
	return err
}

func (p writeBuffer) eachRecent(span Span, reverse bool, visit func(Write) bool) {
	switch {
	case p.recent == nil:
	case reverse:
		p.recent.Descend(Write{Key: span.End}, func(w Write) bool {
			return bytes.Equal(w.Key, span.End) || span.Contains(w.Key) && visit(w)
		})
	default:
		p.recent.Ascend(Write{Key: span.Start}, func(w Write) bool { return span.Contains(w.Key) && visit(w) })
	}
}
