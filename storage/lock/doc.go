// Package lock grants locks on named resources in order of arrival, with
// PostgreSQL's modes, and detects a deadlock at the moment it would form.
//
// Locks count against the memory budget. Those of a large transaction are kept in a compact form, and are
// never widened to ranges or tables, so it holds up only those who want one of its rows.
package lock
