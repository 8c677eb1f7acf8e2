// Package subscriptions keeps the durable list of subscriptions: their ids, names,
// owners and lifetimes. Package live computes their diffs.
//
// A definition is a row of an internal table, and the Registry learns of it as any
// listener learns of a commit. So a subscription starts exactly at the commit that
// stored it, whichever transaction that was.
package subscriptions
