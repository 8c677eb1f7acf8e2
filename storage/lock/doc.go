// Package lock grants locks on named resources in order of arrival, with
// PostgreSQL's modes, and detects a deadlock at the moment it would form.
package lock
