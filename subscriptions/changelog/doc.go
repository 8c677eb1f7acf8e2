// Package changelog manages each database's change log: what is captured, where its
// readers stand, and what is trimmed. The commit pipeline writes the events.
//
// A reader is a schema.Capture with a position. It has no queue: it reads the log
// itself, and passes over the events of other tables. Positions are stored lazily,
// and only stored ones let the log be trimmed, so a crash can repeat events but not
// lose them. The log remembers the last event that it has trimmed of each table,
// which is how a reader that was left behind knows whether it has missed any.
//
// A Tail is a reader that lasts only as long as a connection, and is held in memory. All of a
// node's tails on one table rely on one stored reader, a shared capture, to keep that table logged.
package changelog
