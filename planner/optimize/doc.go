// Package optimize rewrites the operator tree that the binder built into one that returns the same rows with less work.
//
// It runs a list of passes, which is in optimize.go. The largest goes from the root down: it pushes conditions towards
// their tables, and orders each group of joins before it looks inside their inputs, so that a join's condition can
// continue into an input as an index lookup.
//
// Its only statistics are each table's row count and unique keys, and a bad estimate costs only time. A scan keeps all
// of its conditions as a filter, whichever index it reads. What an index can do is asked of its method, in package indexing.
package optimize
