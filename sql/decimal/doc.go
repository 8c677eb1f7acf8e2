// Package decimal is the arithmetic of the numeric type: exact where it can be,
// and otherwise rounded to the number of digits that PostgreSQL chooses.
//
// A finite number has an exponent of zero or less, which is minus its scale.
// No function modifies its operands, and a result may be one of them.
package decimal
