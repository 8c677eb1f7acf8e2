// Package deparse writes stored expressions and queries as PostgreSQL's pg_get_expr and
// pg_get_viewdef do, since clients parse that text and pg_dump replays it.
//
// It walks the parse tree with the Facts that binding it gave. Names come out as they
// are now, * is expanded, and constants and implicit casts show their types. Where a
// type is not known the text stays as it was written, which means the same.
package deparse
