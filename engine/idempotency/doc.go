// Package idempotency makes a call that is repeated with one key take effect once.
//
// The answer is a row of an internal table, written in the call's own transaction. So it exists exactly if the
// call's effects do: after a crash, on another node, and in a backup. The row's lock makes repeats take turns.
package idempotency
