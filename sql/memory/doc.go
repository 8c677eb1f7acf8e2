// Package memory shares out a server's memory budget.
//
// Pools form a tree. The root is the server's budget, and its children are a connection, or all subscriptions. What a
// pool holds also counts in every pool above it. The leaves are Accounts, one for each operator, cursor or transaction.
// An Account belongs to one goroutine at a time and reserves ahead, so counting a row costs an addition and a comparison.
//
// A user that can move its data to disk asks with TryGrow, and spills when it is refused:
//
//	account := pool.Account()
//	defer account.Release()
//	...
//	if !account.TryGrow(size) {
//		spill()
//		account.Release()
//	}
//
// A user that cannot spill asks with Grow, and passes on the error, which is 53200. Record counts memory that cannot be
// refused, because it is already taken. A user that is shared by goroutines, or so numerous that reserving ahead would
// be wasteful, calls Grow, Check and Record on a Pool itself, which counts exactly.
//
// The package guarantees that:
//   - TryGrow always grants an account its working set, so a user that spills always makes progress.
//   - Beyond that, TryGrow leaves a quarter of the budget to those that cannot spill. Of the rest it grants no account more
//     than remains free, so one user alone gets half, and n users that keep spilling tend to 1/(n+1) each.
//   - Grow keeps the last sixteenth of the budget for accounts within their working set, so a large user fails before a small one.
//
// Sizes are the callers' estimates of live data, in bytes. A nil *Pool has no limit and counts nothing.
package memory
