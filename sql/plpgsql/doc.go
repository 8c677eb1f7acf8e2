// Package plpgsql parses PL/pgSQL.
//
// Parse reads a body with SQL's own scanner, and returns a tree in which each variable has its slot and its type, and each
// EXIT its loop. The SQL inside stays text, with the names that are visible where it stands: it is planned when it first runs.
// A tree nests at most MaxNesting deep, so its users may recurse.
package plpgsql
