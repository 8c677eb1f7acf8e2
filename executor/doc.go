// Package executor runs plans.
//
// A plan is compiled once into closures, and the resulting Program is shared.
// All the state of one run is in a frame, which has one slot for each of the
// plan's columns. An operator puts a row into its own slots and calls emit, so
// rows stream, a join copies nothing, and a subquery finds the outer query's
// columns where they already are. Operators that must hold rows save only the
// columns that something above them reads.
//
// What an operator holds counts in the statement's memory pool. When that refuses, the operator goes on in scratch files,
// and yields the same rows in the same order. Only what must be whole in memory fails with 53200: a value, and the state
// of one aggregate. All memory and files are given back when the run ends, however it ends.
package executor
