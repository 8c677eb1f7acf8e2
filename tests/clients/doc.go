// Package clients holds one set of tests for the Go, Python and Rust libraries, on the eddy program.
//
// Each library has a small program, follow, whose argument is a job as JSON. It subscribes to the
// job's tables or its query, and prints a line of JSON for each event, diff or error. It leaves its
// loop after the job's limit of them, if that is not 0, and then prints {"state":"ended"}. When its
// input ends it closes the subscription, and exits.
package clients
