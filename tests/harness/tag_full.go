//go:build full

package harness

const full = true
