// Package incremental keeps a query's result current from the rows that commits change.
//
// A Program is a compiled dataflow.Flow, and serves all queries that differ only in
// constants. A State is what its operators hold for one set of constants. It is loaded
// once from a snapshot. From then on, each step turns removed and added rows, weighted
// -1 and +1, into the rows that leave and enter the result. Expressions, scans and recomputed
// groups are the executor's own, so the result is what running the query again would give.
//
// Whenever an operator searches a table, it starts to watch the keys that it searched
// for. The Router hands each changed row to the watches of its key and to no others, so
// a commit costs nothing for a State that it cannot affect, also through a join. A State
// may lag behind the commits: the Router keeps recent ones, and replays them to a new watch.
//
// The Router is safe for concurrent use. One goroutine uses a State at a time.
package incremental
