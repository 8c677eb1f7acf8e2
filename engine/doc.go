// Package engine runs statements for sessions. PostgreSQL's protocol, HTTP and tasks all come here, and it knows none of their bytes.
//
// Every statement runs in a frame, which holds its plan, its parameters and its snapshot. Session.Run makes one and runs it to
// its end; a portal or a cursor keeps one, and takes its rows a few at a time. Run is re-entrant: through RunNested, a statement
// can run another in the same transaction, under a savepoint and a role of its own.
//
// The state that lasts from one statement to the next has a package for each concept:
//
//	settings    run-time parameters and roles
//	txn         the transaction, its savepoints and its modes
//	prepared    prepared statements
//	portal      portals and cursors
//	advisory    advisory locks
//	sequences   currval and lastval
//	listen      LISTEN and NOTIFY
//	temporary   temporary objects
//	activity    what other sessions see of this one
//	routine     stored routines, whose bodies use packages spi and interpreter
//	plancache   plans, which all sessions share
//
// Package commands has the statements that act on subscriptions, tasks, sinks and databases.
//
// One goroutine uses a Session; only Interrupt may be called from another. An error from one of its
// methods must be followed by Fail, which is what aborts the transaction, unless the method says otherwise.
package engine
