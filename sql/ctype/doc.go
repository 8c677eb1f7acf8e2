// Package ctype classifies characters and maps their case, as PostgreSQL does under
// LC_CTYPE C.UTF-8 and under C.
//
// Case mapping is Unicode's simple one: a character for a character, whatever stands around it.
// Indexes and generated columns store the results, so a new version of Unicode
// is a change of the data format.
package ctype
