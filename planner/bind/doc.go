// Package bind gives meaning to a statement's names, types and expressions, and turns queries and writes into plans.
//
// A Binder holds one statement's parts. Each is a package with its own state, which imports only those above it in this list:
//
//	collate   derives collations
//	build     the plan under construction: its columns, locks, privileges and optimizer
//	scope     the names that a FROM clause makes visible
//	lookup    names in the catalog: relations, types and roles
//	notes     what stored text means, for writing it out
//	literals  constants
//	domains   the constraints of domains
//	coerce    casts
//	overload  functions and operators, applied to bound arguments
//	expr      expressions
//	stored    the expressions in a table's definition
//	query     SELECT, FROM, WITH and views
//	write     INSERT, UPDATE, DELETE, MERGE and COPY FROM
//
// SQL is recursive where this list is not: an expression may hold a query, a WITH clause a write, and a cast a domain's check.
// New closes those loops with function fields.
package bind
