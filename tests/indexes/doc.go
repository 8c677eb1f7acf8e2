// Package indexes adds small inverted index methods to the server's list, as a real one would be added,
// and checks that DDL, queries, live queries, the catalogs and "eddy check" work with them unchanged.
package indexes
