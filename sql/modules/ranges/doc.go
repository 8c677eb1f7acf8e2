// Package ranges has the built-in range and multirange types.
//
// A range is held as a record whose natural order is that of ranges, and a multirange as a record of its ranges.
// Functions work on a Set, which stands for either.
package ranges
