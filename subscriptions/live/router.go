package live

import (
	"bytes"

	"github.com/rdleal/intervalst/interval"

	"github.com/eddydb/eddy/storage"
)

// router finds the idle queries that have read a key, at a cost that does not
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
		if delete(found.queries, q); len(found.queries) == 0 {
			_ = r.spans.Delete(span.Start, span.End)
		}
	}
}

// route calls wake for each query that read what a commit changes. Since wake
// removes the query, none is found twice. A dropped span needs no routing: it
// comes with a new definition of its table.
func (r router) route(writes []storage.Write, wake func(*query)) {
	for i := 0; i < len(writes) && !r.spans.IsEmpty(); i++ {
		key := writes[i].Key
		candidates, _ := r.spans.AllIntersections(key, key)
		for _, found := range candidates {
			if found.Contains(key) { // the tree includes a span's end
				for q := range found.queries {
					wake(q)
				}
			}
		}
	}
}
