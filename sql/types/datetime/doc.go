// Package datetime is PostgreSQL's calendar: how dates, timestamps and
// intervals are read, written and computed with.
//
// A Timestamp is either a reading of a wall clock or an instant, which is the
// reading in UTC. Local and Instant convert between the two. Functions that take
// a zone work on instants, so passing time.UTC makes them serve readings too;
// those that must tell the two apart say that they take nil.
//
// The calendar is the proleptic Gregorian one, and the time package does its
// counting. Years are astronomical (0 is 1 BC) except in text and in extracted
// fields. Every Date and Timestamp returned is in range or infinite.
package datetime
