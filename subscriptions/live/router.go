package live

import (
	"bytes"

	"github.com/rdleal/intervalst/interval"

	"github.com/eddydb/eddy/storage"
)

// router finds the idle re-evaluated queries that have read a key, at a cost that does not
// depend on the others.
type router struct {
	spans *interval.SearchTree[*readers, []byte]
}

// readers is the queries that read one span.
type readers struct {
	storage.Span
	queries map[*query]struct{}
}

func newRouter() router { return router{interval.NewSearchTree[*readers](bytes.Compare)} }

// The tree fails only for a span that is empty, and no read is.

func (r router) add(q *query) {
	for _, span := range q.reads {
		found, ok := r.spans.Find(span.Start, span.End)
		if !ok {
			found = &readers{span, map[*query]struct{}{}}
			_ = r.spans.Insert(span.Start, span.End, found)
		}
		found.queries[q] = struct{}{}
	}
}

func (r router) remove(q *query) {
	for _, span := range q.reads {
		found, _ := r.spans.Find(span.Start, span.End)
		delete(found.queries, q)
		if len(found.queries) == 0 {
			_ = r.spans.Delete(span.Start, span.End)
		}
	}
}

// route calls wake for each query that read what a commit changes. Since wake
// removes the query, none is found twice.
func (r router) route(changes *storage.WriteSet, wake func(*query)) {
	// The tree includes the ends of spans, so what it finds is checked again.
	search := func(start, end []byte, touched func(storage.Span) bool) {
		candidates, _ := r.spans.AllIntersections(start, end)
		for _, found := range candidates {
			if touched(found.Span) {
				for q := range found.queries {
					wake(q)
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
