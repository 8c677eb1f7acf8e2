// Package ddl plans the statements that change the catalog.
//
// It works out the new definition of each object that a statement touches, with all that follows from it, such as what a DROP takes
// along. The executor derives the work on rows and indexes from the difference.
// A plan serves one run, so privileges are checked as it is made.
//
// A new kind of object gets a type that embeds definer, and a case in plan.go.
package ddl
