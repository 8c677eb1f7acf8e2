// Follow is the Go client as tests/clients drives it. That package's doc gives the protocol.
package main
