// Package changes shows the events of the change log as the rows of eddy.changes, and decides which role may see which.
//
// Queries, row-level subscriptions and sinks all use it, so an event looks the same to all of them. A role sees an event
// only if it could read the table when the change was made, and still can. Of that, it sees the rows that the table's policies now allow.
package changes
