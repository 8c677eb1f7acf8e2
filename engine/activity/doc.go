// Package activity knows the sessions that have a client: how many there are, in which database, and what each is doing.
// It serves pg_stat_activity and pg_stat_ssl, and lets one session cancel or end another.
//
// All of it is safe for concurrent use.
package activity
