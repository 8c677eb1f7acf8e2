// Package libm calls the C library's mathematical functions, as PostgreSQL does.
// Those of package math often differ from them in the last digit.
package libm
