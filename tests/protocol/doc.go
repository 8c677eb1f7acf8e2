// Package protocol tests the PostgreSQL wire protocol message by message. Under the build tag "full"
// the same exchanges run against real PostgreSQL, except those that test Eddy's own limits.
package protocol
