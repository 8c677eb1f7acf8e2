// Package watermark records, in a file of its own, how far a log is known to be durable.
//
// A log cannot show that its end is missing: what is left looks like the log after an earlier crash.
// One that stops short of its watermark has lost something.
//
// The watermark moves after the log's sync and does not wait for one of its own. So it is never ahead
// of the log. It is exact after the process has died, and up to syncDelay old after a power cut.
package watermark
