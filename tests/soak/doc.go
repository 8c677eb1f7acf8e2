// Package soak checks that a server under a changing load keeps nothing of what has gone.
package soak
