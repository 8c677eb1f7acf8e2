// Package live checks query subscriptions over the wire.
package live
