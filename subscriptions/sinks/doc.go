// Package sinks pushes change events to HTTP receivers and to standard output.
//
// A sink is a row of an internal table, a reader of the change log, and a goroutine
// that follows the row. It has no queue: a batch is a range of the log, which is
// rendered again for each attempt, a chunk at a time and each from a fresh snapshot.
// So nothing is pinned while a receiver is slow, and a transaction of any size takes
// bounded memory. Progress is stored after the receiver has acknowledged it, which
// makes delivery at least once.
//
// No error or log line quotes an endpoint, a secret or a header's value.
package sinks
