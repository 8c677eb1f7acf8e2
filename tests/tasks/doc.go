// Package tasks tests scheduled tasks over the wire, on a fake clock.
package tasks
