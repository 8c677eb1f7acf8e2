// Package parser turns SQL text into trees.
//
// Split, which is pure Go and cheap, cuts a query string into statements and
// gives each a shape, so that a statement seen before reaches its cached plan
// without being parsed. Statement.Parse then reads Eddy's own statements
// itself and hands the rest to PostgreSQL's grammar, in pg_query.
//
// pg_query is C that recurses without a guard, and a fault there ends the
// process. No other package calls its functions, and this one calls them only
// on input within the bounds of limits.go.
package parser
