// Package tests holds checks on the source tree as a whole. The end-to-end tests are in its folders.
package tests
