// Command eddy is a database that speaks PostgreSQL's protocol and in which any
// query can be live.
//
// It reads flags and handles signals, and leaves all else to package server.
package main
