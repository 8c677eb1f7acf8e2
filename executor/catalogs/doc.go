// Package catalogs is pg_catalog and information_schema: their relations, their rows,
// and the functions that describe objects.
//
// relations.txt lists each relation with the columns and indexes that it has in PostgreSQL 15. builtin.go says
// what fills each table, and lists the functions. The planner treats such a table as any other. One without a
// filler is for a feature that Eddy lacks, and is empty. A view is a query in views/, or is empty for the same reason.
//
// A table's rows are computed from a schema.Catalog when they are first read, one object at a time, and kept
// with a record of what was read for each. After DDL only the objects whose reads have changed are computed again.
//
// A table's rows depend on nothing but the catalog and the database. What depends on
// the session or on the data is computed by a view's functions. The exception is the rows
// of publications, which each statement adds for itself.
package catalogs
