// Package temporary keeps the schema of a session's temporary objects. No other session can name them,
// and they are dropped when the session ends or, after a crash, before the next write.
// Outside a cluster, a commit that touches nothing else is not synced.
package temporary
