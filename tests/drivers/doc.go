// Package drivers runs a small program for each driver and ORM. A program migrates a schema, uses
// parameters, transactions and introspection, and then, through the driver's own pool, subscribes,
// waits in a fetch for another connection's write and for a task's, and checks every result.
// The programs for pg-boss and pgTAP use only those packages' own features.
//
// A program finds its server in PGHOST and its like, or in DATABASE_URL, logs in as an ordinary role
// with a password, and prints "ok" last. Its argument says what the server is:
//
//	eddy       the driver keeps its default settings, and verifies the server over TLS
//	pgbouncer  Eddy behind PgBouncer in transaction mode: the driver keeps nothing in a session
//	postgres   the program leaves out live queries, and shows that it expects the right things
//
// "make test-tools" installs what the programs need.
package drivers
