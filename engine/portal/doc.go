// Package portal keeps a session's portals and cursors: statements that have their parameters, and give their rows as they are asked for.
//
// The executor pushes rows, so a statement that must stop between two of them runs as a coroutine. A portal lasts no longer
// than the savepoint or the transaction that made it, unless it is a cursor WITH HOLD, which reads all its rows at the commit.
// Named portals count in the session's memory, and the rows that a cursor keeps go to a file when they do not fit.
package portal
