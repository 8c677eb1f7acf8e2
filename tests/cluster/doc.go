// Package cluster tests clusters of real processes, under the build tag "full".
package cluster
