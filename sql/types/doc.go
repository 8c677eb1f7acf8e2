// Package types defines SQL values and the types that give them meaning.
//
// A Value knows only its physical Kind: a date and a bigint are both integers. That is enough to
// store it, so rows need no type beside them. A Type says everything else: the text, binary and JSON
// forms, the modifiers such as the length of a varchar, the Order by which values are compared, hashed
// and indexed, and what the system catalogs show. No other package keeps a table of types.
//
// The types that the parser and the planner need by name are here, one file a family, and are listed in
// builtin.go. Any other is defined beside its functions: see package functions.
//
// Values and types are immutable, and safe for concurrent use.
package types
