// Bench measures the eddy program, on a real disk and over loopback, and prints a table.
//
// Each workload has a file and an entry in workloads. It checks what the server stored
// or delivered, and returns an error instead of figures if that is wrong. A missed target
// is reported, and is not an error.
package main
