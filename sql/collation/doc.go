// Package collation sorts text as languages do, with the Unicode Collation Algorithm of golang.org/x/text.
//
// A Locale is what a user writes, in the terms of ICU or of the C library. Its Rules say what that comes to, in one
// canonical form, and are what definitions store. A Collator's keys and its comparisons always agree. Indexes store
// the keys, so whatever changes one must change Version.
package collation
