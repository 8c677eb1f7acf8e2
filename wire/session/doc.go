// Package session holds one connection's settings, prepared statements and
// transaction, and carries out its statements. It knows the order in which
// PostgreSQL's protocol does things, but none of its bytes.
//
// One goroutine uses a Session; only Interrupt may be called from another. Any
// error from a method must be followed by Fail, which is what aborts the transaction.
package session
