// Package live keeps the results of queries current and hands out their diffs.
// It stores nothing: all of its state can be rebuilt from a Spec and a snapshot.
//
// Queries that differ only in constants share a shape, which has their plans.
// Subscriptions whose results must be equal share one query, which is idle or busy. An idle
// query is right as of the latest commit and costs nothing: only a commit that
// writes to what it read wakes it. A busy query is right as of some earlier commit,
// and works through the later ones that affect it on a pool of workers. If it can,
// it takes an incremental step for each, and otherwise it runs again on the commit's
// snapshot. One that falls too far behind skips ahead, which merges the commits in between.
//
// Each subscription has a queue of entries, each of which covers a span of
// commits. A fetch first sets a barrier at the latest commit and waits for its
// queries to pass it. Nothing is merged across a barrier, so a group always has a
// commit at which all of its members can stand.
//
// All that the engine holds counts in the server's memory budget. As subscriptions fill their share of it, diffs are
// merged sooner, then new subscriptions are refused, and then the diffs of readers that are behind give way to a snapshot.
//
// One mutex guards all bookkeeping. Queries run, and diffs are rendered, outside it.
package live
