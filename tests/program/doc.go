// Package program tests the eddy binary: its flags, its signals and what survives kill -9.
package program
