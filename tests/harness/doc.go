// Package harness starts the servers that end-to-end tests talk to: Eddy in the test's process
// (StartEddy), the eddy program (StartProcess) and a real PostgreSQL (StartPostgres). Each listens on
// loopback, starts empty and is cleaned up with the test.
//
// A package that uses StartProcess, StartPostgres or OnEachServer must call Main from its TestMain.
// Tests that need a program other than Go carry the build tag "full".
package harness
