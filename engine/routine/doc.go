// Package routine calls stored functions, procedures and the functions of triggers.
//
// A Runtime belongs to one session. It keeps each body compiled for each set of argument types, and has the calls that
// are in progress. It runs SQL bodies itself, and leaves the others to package interpreter. A Reader does the same over a
// view of the data, where there is no session.
//
// A call ends before its caller gets any result: a set is gathered first, within the memory budget. So calls nest
// strictly, even when a cursor that makes them stops between two rows.
package routine
