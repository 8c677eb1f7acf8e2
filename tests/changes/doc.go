// Package changes tests the change log and its readers over the wire.
package changes
