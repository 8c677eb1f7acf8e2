package live

import (
	"github.com/eddydb/eddy/planner"
	"github.com/eddydb/eddy/sql/schema"
)

// RecordMeanings sets the Meanings of a query that was stored without them, and reports whether
// it has any. One that no longer binds has none.
func (q *Query) RecordMeanings(catalog *schema.Catalog) bool {
	request, err := q.request(catalog)
	if err != nil {
		return false
	}
	p, err := planner.Live(request)
	if err != nil {
		return false
	}
	q.Meanings = p.Meanings
	return q.Meanings.Names != nil || q.Meanings.Labels != nil
}
