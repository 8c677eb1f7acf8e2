package ctype

import (
	"testing"
	"unicode"
)

func TestUnicodeVersionIsThatOfTheDataFormat(t *testing.T) {
	if unicode.Version != "15.0.0" {
		t.Fatalf("Go has Unicode %s: add an upgrade step that rebuilds indexes and generated columns", unicode.Version)
	}
}
