// Package listen is a session's side of LISTEN and NOTIFY. Each is a message in the transaction,
// so it takes effect at the commit, and a rollback to a savepoint takes it back.
package listen
