// Package isolation interleaves connections to test isolation levels, locks and concurrent DDL. Under
// the build tag "full" the same tests run against real PostgreSQL.
package isolation
