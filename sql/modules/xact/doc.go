// Package xact has the types of transactions' numbers and of snapshots, and the functions on them.
//
// No function returns the server's own snapshot, or the fate of a transaction by its number. Snapshots go by
// the order of commits, and a transaction's number is not recorded with its commit, so the answer is not known.
package xact
