package eddy

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"sync"

	"github.com/jackc/pgx/v5"
)

// Diff is how a query's result has changed, or else the error that ends the query.
type Diff[Row any] struct {
	// Err is why no more diffs will come. If it is set, no other field is.
	Err error

	// Seq is the number of the commit as of which the result now stands.
	Seq int64
	// An updated row is in both, as it is and as it was. One that has only moved is in neither.
	Added, Removed []Row
}

// LiveQuery keeps the current result of a query.
type LiveQuery[Row any] struct {
	subscription *subscription

	mu   sync.RWMutex
	rows result[Row]
}

// Live subscribes to a SELECT. Each row is an object keyed by column name, which encoding/json
// decodes into a Row.
func Live[Row any](ctx context.Context, client *Client, query string, args ...any) *LiveQuery[Row] {
	statement := fmt.Sprintf("SUBSCRIBE (%s, format = objects, positions = on) %s", temporary(), query)
	return &LiveQuery[Row]{subscription: client.subscribe(ctx, false, statement, args...)}
}

// Diffs keeps the rows current for as long as one loop over it runs. The first diff adds the whole
// result, even if that is empty. Each later one changes it.
//
// The loop ends when the query's context is done, when the client is closed, or after a diff with Err.
func (q *LiveQuery[Row]) Diffs() iter.Seq[Diff[Row]] {
	return func(yield func(Diff[Row]) bool) {
		var applyErr error
		first := true
		err := follow(q.subscription, "POSITIONS", scanDiff, func(fetched fetchedDiff) bool {
			var done effect[Row]
			done, applyErr = q.apply(fetched)
			if applyErr != nil {
				return false
			}
			if !first && !done.changed {
				return true
			}
			first = false
			return yield(Diff[Row]{Seq: fetched.seq, Added: done.added, Removed: done.removed})
		})
		if err := cmp.Or(err, applyErr); err != nil {
			yield(Diff[Row]{Err: err})
		}
	}
}

// Rows returns the result as of the latest diff, in the query's order. Any goroutine may call it.
func (q *LiveQuery[Row]) Rows() []Row {
	q.mu.RLock()
	defer q.mu.RUnlock()
	return q.rows.rows()
}

func (q *LiveQuery[Row]) apply(fetched fetchedDiff) (effect[Row], error) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if fetched.kind != "diff" {
		fetched.removedAt = q.rows.indexes()
	}
	return q.rows.apply(fetched.change)
}

type fetchedDiff struct {
	seq  int64
	kind string
	change
}

func (d fetchedDiff) position() int64 { return d.seq }

func scanDiff(row pgx.CollectableRow) (d fetchedDiff, err error) {
	err = row.Scan(nil, &d.seq, &d.kind, &d.added, nil, &d.addedAt, &d.removedAt)
	return d, err
}
