// Package server puts Eddy's parts together.
//
// They start from the bottom up, the ports last, and stop in the reverse order. A Start that fails leaves nothing running.
// Data of an earlier format is upgraded before any client is served. The disk and the clock are parameters,
// so tests run whole servers in memory.
package server
