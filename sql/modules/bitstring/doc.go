// Package bitstring has the types bit and bit varying. A value is held as its digits.
package bitstring
