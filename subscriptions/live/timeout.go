package live

import (
	"context"

	"github.com/eddydb/eddy/sql/sqlerr"
)

// ErrStatementTimeout fails a statement, or a run of a live query, that outlasts statement_timeout.
var ErrStatementTimeout = sqlerr.New(sqlerr.QueryCanceled, "canceling statement due to statement timeout")

// withTimeout returns the context of one step, load or re-evaluation. Each has the whole of Timeout: a
// re-evaluation that began with none left would read nothing, and so no commit would wake the query again.
func (q *Query) withTimeout(ctx context.Context) (context.Context, context.CancelFunc) {
	if q.Timeout == 0 {
		return ctx, func() {}
	}
	return context.WithTimeoutCause(ctx, q.Timeout, ErrStatementTimeout)
}
