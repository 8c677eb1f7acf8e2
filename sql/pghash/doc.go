// Package pghash computes the hash by which PostgreSQL places a row in a hash partition. A dump loads each
// partition's rows straight into it, so both servers must agree on where a key belongs.
//
// They do for integers, floats, numeric, strings, bytea, bool, uuid, dates, times, intervals and arrays of those.
// Any other type has a hash of Eddy's own. All of them are part of the data format.
package pghash
