// Package citext is the extension of that name: text that is compared, sorted and matched without regard to case.
package citext
