// Package sinks tests sinks over the wire, with real receivers on loopback.
package sinks
