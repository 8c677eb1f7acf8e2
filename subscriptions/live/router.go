package live

import (
	"bytes"

	"github.com/rdleal/intervalst/interval"

	"github.com/eddydb/eddy/storage"
)

// router finds those who have read a key, at a cost that does not depend on the others.
type router[T comparable] struct {
	spans *interval.SearchTree[*readers[T], []byte]
}

// readers is those who have read one span.
type readers[T comparable] struct {
	storage.Span
	all map[T]struct{}
}

func newRouter[T comparable]() router[T] {
	return router[T]{interval.NewSearchTree[*readers[T]](bytes.Compare)}
}

// The tree fails only for a span that is empty, and no read is.

func (r router[T]) add(reads []storage.Span, reader T) {
	for _, span := range reads {
		found, ok := r.spans.Find(span.Start, span.End)
		if !ok {
			found = &readers[T]{span, map[T]struct{}{}}
			_ = r.spans.Insert(span.Start, span.End, found)
		}
		found.all[reader] = struct{}{}
	}
}

func (r router[T]) remove(reads []storage.Span, reader T) {
	for _, span := range reads {
		found, _ := r.spans.Find(span.Start, span.End)
		delete(found.all, reader)
		if len(found.all) == 0 {
			_ = r.spans.Delete(span.Start, span.End)
		}
	}
}

// route calls wake for each who has read what a commit changes: more than once, unless wake removes it.
func (r router[T]) route(changes *storage.WriteSet, wake func(T)) {
	// The tree includes the ends of spans, so what it finds is checked again.
	search := func(start, end []byte, touched func(storage.Span) bool) {
		candidates, _ := r.spans.AllIntersections(start, end)
		for _, found := range candidates {
			if touched(found.Span) {
				for reader := range found.all {
					wake(reader)
				}
			}
		}
	}
	for _, span := range changes.DirtySpans {
		search(span.Start, span.End, span.Overlaps)
	}
	for i := 0; i < len(changes.Writes) && !r.spans.IsEmpty(); i++ {
		key := changes.Writes[i].Key
		search(key, key, func(span storage.Span) bool { return span.Contains(key) })
	}
}
