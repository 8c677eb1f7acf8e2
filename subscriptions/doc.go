// Package subscriptions keeps the durable list of subscriptions: their ids, names,
// owners and lifetimes. Package live computes the diffs of those to queries, and
// package changelog reads the events of row-level ones.
//
// A definition is a row of an internal table, and the Registry learns of it as any
// listener learns of a commit. So a subscription starts exactly at the commit that
// stored it, whichever transaction that was.
//
// The subscriptions of a Feed are the exception: they last as long as a connection,
// and start between two commits.
package subscriptions
