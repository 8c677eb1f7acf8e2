// Package notes records what each part of a stored text means while it is bound, so that package deparse can write it out.
// A recorder does nothing until it is started.
package notes
