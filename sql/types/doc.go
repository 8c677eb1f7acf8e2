// Package types defines SQL values and the types that give them meaning.
//
// A Value knows only its physical Kind: a date and a bigint are both integers.
// That is enough to compare, hash and store it, so rows need no type beside
// them. A Type adds what depends on meaning: text, binary and JSON forms, and
// modifiers such as the length of a varchar. There is one file a type family.
package types
