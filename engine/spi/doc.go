// Package spi is what the body of a routine, in any language, uses to run SQL. The name is PostgreSQL's for the same job.
//
// A Host stands for the place where a call runs: a session, or a view of the data with no session. A Call is one running
// body. It plans a Statement when that first runs, and again once the plan no longer holds. To a plan, the body's
// variables are parameters, so the Call's own array of them is given to each run as it is.
//
// A simple expression is one that reads no table. It is evaluated without a statement, a snapshot or an allocation.
//
// Nothing here is safe for concurrent use. Each session has its own statements and plans.
package spi
