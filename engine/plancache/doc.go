// Package plancache keeps compiled plans for all sessions, by the shape of their statement: its text with the literals lifted out.
// A statement of a shape that has been seen is neither parsed nor planned again, for as long as its plan suits the request.
package plancache
