// Package plancache keeps compiled plans for all sessions, by the shape of their statement: its text with the literals lifted out.
// A statement of a shape that has been seen is neither parsed nor planned again, for as long as its plan suits the request.
//
// A plan depends on what the planner read of the catalog, including the names that it did not find. It outlives any DDL
// that leaves those answers as they were, which is checked once for each new version of the catalog.
package plancache
