package decimal

import (
	"math/big"

	"github.com/cockroachdb/apd/v3"

	"github.com/eddydb/eddy/sql/sqlerr"
)

// The digits that a numeric may have before and after its point.
const (
	MaxIntegerDigits = 131072
	MaxScale         = 16383
)

// The errors that several operations share.
var (
	ErrOverflow       = sqlerr.New(sqlerr.NumericValueOutOfRange, "value overflows numeric format")
	ErrDivisionByZero = sqlerr.New(sqlerr.DivisionByZero, "division by zero")
)

// NaN returns the value that is not a number.
func NaN() *apd.Decimal { return &apd.Decimal{Form: apd.NaN} }

// Infinity returns one of the two infinities.
func Infinity(negative bool) *apd.Decimal {
	return &apd.Decimal{Form: apd.Infinite, Negative: negative}
}

// New returns n / 10^scale. A negative scale is multiplied out.
func New(n *big.Int, scale int) *apd.Decimal {
	if scale < 0 {
		n = shift(n, -scale)
		scale = 0
	}
	d := &apd.Decimal{Negative: n.Sign() < 0, Exponent: int32(-scale)}
	d.Coeff.SetMathBigInt(new(big.Int).Abs(n))
	return d
}

// Scale returns the number of digits shown after the point.
func Scale(d *apd.Decimal) int { return int(-d.Exponent) }

// IntegerDigits returns the digits before the point of a finite number, which
// is -2 for 0.001 and 0 for zero.
func IntegerDigits(d *apd.Decimal) int {
	if d.IsZero() {
		return 0
	}
	return int(d.NumDigits()) - Scale(d)
}

// Checked refuses a number that is too large for the type.
func Checked(d *apd.Decimal) (*apd.Decimal, error) {
	const fewestBitsInDigit = 3 // spares counting the digits of most numbers
	if d.Coeff.BitLen() > fewestBitsInDigit*MaxIntegerDigits && IntegerDigits(d) > MaxIntegerDigits {
		return nil, ErrOverflow
	}
	return d, nil
}

// Rounding says what becomes of digits that do not fit.
type Rounding uint8

// The roundings.
const (
	HalfAwayFromZero Rounding = iota
	TowardZero
	Floor
	Ceiling
)

// Round gives d a scale. A negative scale rounds before the point.
func Round(d *apd.Decimal, scale int, rounding Rounding) *apd.Decimal {
	switch {
	case d.Form != apd.Finite || scale == Scale(d):
		return d
	case scale > Scale(d):
		return New(scaledTo(d, scale), scale)
	}
	return New(quotient(coefficient(d), powerOfTen(Scale(d)-scale), rounding), scale)
}

func quotient(a, b *big.Int, rounding Rounding) *big.Int {
	q, remainder := new(big.Int).QuoRem(a, b, new(big.Int))
	sign := remainder.Sign() * b.Sign()
	if rounding == HalfAwayFromZero && remainder.Lsh(remainder, 1).CmpAbs(b) >= 0 ||
		rounding == Floor && sign < 0 || rounding == Ceiling && sign > 0 {
		q.Add(q, big.NewInt(int64(sign)))
	}
	return q
}

// coefficient returns a signed copy of d's digits.
func coefficient(d *apd.Decimal) *big.Int {
	n := d.Coeff.MathBigInt()
	if d.Negative {
		n.Neg(n)
	}
	return n
}

// scaledTo returns d * 10^scale, truncated.
func scaledTo(d *apd.Decimal, scale int) *big.Int { return shift(coefficient(d), scale-Scale(d)) }

// shift returns n * 10^places, truncated. The result may be n itself.
func shift(n *big.Int, places int) *big.Int {
	switch {
	case places < 0:
		return new(big.Int).Quo(n, powerOfTen(-places))
	case places > 0:
		return new(big.Int).Mul(n, powerOfTen(places))
	}
	return n
}

func powerOfTen(exponent int) *big.Int {
	return new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(exponent)), nil)
}
