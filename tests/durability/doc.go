// Package durability cuts the power, and fails writes, under a whole server with a mixed load.
package durability
