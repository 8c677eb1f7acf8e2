// Package wire speaks PostgreSQL's protocol, version 3.0, to sessions.
//
// It uses pgproto3 for the contents of messages and does the framing itself: that
// library allocates whatever length a client announces, and panics on some
// malformed messages. Here a message's memory grows only as its bytes arrive, and
// a malformed one ends its own connection and no other.
package wire
