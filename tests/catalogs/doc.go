// Package catalogs tests pg_catalog and information_schema as a whole and, under the build
// tag "full", psql and pg_dump beside a real PostgreSQL.
//
// Those use the programs on the PATH, and also those in each folder that EDDY_TEST_CLIENTS
// lists in the same form, such as the bin of a newer PostgreSQL.
package catalogs
