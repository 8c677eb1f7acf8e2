// Package literals gives constants their types, and lifts them out of the plan where it can.
package literals
