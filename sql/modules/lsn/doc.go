// Package lsn has the type pg_lsn, a position in a write-ahead log.
package lsn
