package decimal

import (
	"math/big"

	"github.com/cockroachdb/apd/v3"
)

// An inexact result has at least minSignificantDigits, within maxInexactScale.
const (
	minSignificantDigits = 16
	maxInexactScale      = 1000
)

// inexactScale chooses the scale of a result whose first digit is expected at
// 10^magnitude. It is never less than an operand's.
func inexactScale(magnitude int, operands ...*apd.Decimal) int {
	scale := max(minSignificantDigits-magnitude, 0)
	for _, d := range operands {
		scale = max(scale, Scale(d))
	}
	return min(scale, maxInexactScale)
}

// leadingGroup returns d's first digit in base 10,000 and its weight. PostgreSQL
// stores numbers in that base, and it shows in the scales that it chooses.
func leadingGroup(d *apd.Decimal) (group int64, weight int) {
	if d.IsZero() {
		return 0, 0
	}
	weight = (IntegerDigits(d) - 1) >> 2
	group = scaledTo(d, -4*weight).Int64()
	return max(group, -group), weight
}

func isNaN(d *apd.Decimal) bool { return d.Form == apd.NaN }

func isInfinite(d *apd.Decimal) bool { return d.Form == apd.Infinite }

func zero(scale int) *apd.Decimal { return apd.New(0, int32(-scale)) }

// Negate returns -d.
func Negate(d *apd.Decimal) *apd.Decimal {
	if isNaN(d) {
		return d
	}
	return new(apd.Decimal).Neg(d)
}

// Add returns a + b.
func Add(a, b *apd.Decimal) (*apd.Decimal, error) {
	switch {
	case isNaN(a) || isNaN(b) || isInfinite(a) && isInfinite(b) && a.Negative != b.Negative:
		return NaN(), nil
	case isInfinite(a):
		return a, nil
	case isInfinite(b):
		return b, nil
	}
	scale := max(Scale(a), Scale(b))
	sum := scaledTo(a, scale)
	return Checked(New(sum.Add(sum, scaledTo(b, scale)), scale))
}

// Subtract returns a - b.
func Subtract(a, b *apd.Decimal) (*apd.Decimal, error) { return Add(a, Negate(b)) }

// Multiply returns a * b.
func Multiply(a, b *apd.Decimal) (*apd.Decimal, error) {
	switch {
	case isNaN(a) || isNaN(b) || isInfinite(a) && b.IsZero() || a.IsZero() && isInfinite(b):
		return NaN(), nil
	case isInfinite(a) || isInfinite(b):
		return Infinity(a.Negative != b.Negative), nil
	}
	scale := Scale(a) + Scale(b)
	product := New(new(big.Int).Mul(coefficient(a), coefficient(b)), scale)
	return Checked(Round(product, min(scale, MaxScale), HalfAwayFromZero))
}

// Divide returns a / b.
func Divide(a, b *apd.Decimal) (*apd.Decimal, error) {
	aGroup, aWeight := leadingGroup(a)
	bGroup, bWeight := leadingGroup(b)
	weight := aWeight - bWeight
	if aGroup <= bGroup {
		weight--
	}
	return divide(a, b, inexactScale(4*weight, a, b), HalfAwayFromZero)
}

// DivideWhole returns a / b without its fraction.
func DivideWhole(a, b *apd.Decimal) (*apd.Decimal, error) { return divide(a, b, 0, TowardZero) }

func divide(a, b *apd.Decimal, scale int, rounding Rounding) (*apd.Decimal, error) {
	switch {
	case isNaN(a) || isNaN(b) || isInfinite(a) && isInfinite(b):
		return NaN(), nil
	case b.IsZero():
		return nil, ErrDivisionByZero
	case isInfinite(a):
		return Infinity(a.Negative != b.Negative), nil
	case isInfinite(b):
		return zero(0), nil
	}
	common := max(Scale(a), Scale(b))
	return Checked(New(quotient(scaledTo(a, common+scale), scaledTo(b, common), rounding), scale))
}

// Modulo returns the remainder of a / b, which has the sign of a.
func Modulo(a, b *apd.Decimal) (*apd.Decimal, error) {
	switch {
	case b.IsZero() && !isNaN(a):
		return nil, ErrDivisionByZero
	case a.Form != apd.Finite || isNaN(b):
		return NaN(), nil
	case isInfinite(b):
		return a, nil
	}
	scale := max(Scale(a), Scale(b))
	return New(new(big.Int).Rem(scaledTo(a, scale), scaledTo(b, scale)), scale), nil
}
