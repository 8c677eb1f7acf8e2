// Package sql holds the SQL script tests.
//
// The scripts in testdata/recorded are datadriven files whose expected output comes from real
// PostgreSQL: add a case with nothing under its dashes and run "make record". A case is
//
//	sql [code-only] [simple]
//	SELECT 1 AS one
//	----
//	one:int4
//	1
//	SELECT 1
//
// With code-only, an error shows just its SQLSTATE. With simple, the text always goes in one Query
// message, which several statements in one string need.
//
// A script runs on three fresh databases in step: in the simple protocol, in the extended one with
// text results, and in the extended one with binary results. Each must give the recording.
//
// testdata/unsupported lists valid SQL that Eddy must refuse with 0A000.
//
// To run one script:
//
//	go test ./tests/sql -run TestScripts/joins
package sql
