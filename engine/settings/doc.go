// Package settings holds a session's run-time parameters, which SET changes and SHOW prints, and the roles that follow from them.
//
// A set of Values is immutable, so rolling one back is keeping a pointer. A State is one session's, and is used by its goroutine alone.
package settings
