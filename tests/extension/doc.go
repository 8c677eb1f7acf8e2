// Package extension adds a type with its functions, operator and cast in one file, as a built-in one is added,
// and checks that tables, indexes, queries, live queries, the change log and the catalogs work with it unchanged.
package extension
