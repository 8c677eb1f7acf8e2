// Package alarm calls a function when the server's clock reaches a time, so that
// any number of deadlines can share one goroutine and one timer.
package alarm
