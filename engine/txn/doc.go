// Package txn is a session's transaction as SQL has it: blocks, savepoints, modes, and the failed state.
//
// A rollback undoes together all that follows the transaction: its writes, the settings that it changed,
// the portals that it made and its advisory locks.
package txn
