// Package sequences carries out nextval and its kin for a session, and remembers what currval and lastval return.
// As in PostgreSQL, no rollback takes a value back.
package sequences
