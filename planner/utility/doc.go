// Package utility plans the statements that are neither queries, writes nor DDL: transaction control, settings, cursors, prepared
// statements, LOCK, COPY, EXPLAIN, notifications and Eddy's own. Each gets a plan type of its own, which the engine carries out.
package utility
