// Package planner turns a parsed statement into a plan. It and the packages below it are the last to see a parse tree.
//
// This package only hands a statement to the package for its kind:
//
//	bind     queries and writes, and the names, types and expressions in any statement
//	ddl      statements that change the catalog
//	utility  transactions, settings, cursors, COPY, EXPLAIN and Eddy's own statements
//
// It accepts only what it understands. Package grammar lists each kind of parse node with its fields and options, and
// anything else in a statement is refused with 0A000, so a clause can never be ignored.
package planner
