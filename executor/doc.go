// Package executor runs plans.
//
// A plan is compiled once into closures, and the resulting Program is shared.
// All the state of one run is in a frame, which has one slot for each of the
// plan's columns. An operator puts a row into its own slots and calls emit, so
// rows stream, a join copies nothing, and a subquery finds the outer query's
// columns where they already are. Operators that must hold rows save only the
// columns that something above them reads.
package executor
