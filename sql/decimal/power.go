package decimal

import (
	"math"
	"math/big"

	"github.com/cockroachdb/apd/v3"

	"github.com/eddydb/eddy/sql/sqlerr"
)

// The errors of arguments outside a function's domain.
var (
	ErrNegativeSquareRoot  = sqlerr.New(sqlerr.InvalidArgumentForPower, "cannot take square root of a negative number")
	ErrZeroToNegativePower = sqlerr.New(sqlerr.InvalidArgumentForPower, "zero raised to a negative power is undefined")
	ErrComplexPower        = sqlerr.New(sqlerr.InvalidArgumentForPower,
		"a negative number raised to a non-integer power yields a complex result")
	ErrLogarithmOfZero   = sqlerr.New(sqlerr.InvalidArgumentForLogarithm, "cannot take logarithm of zero")
	ErrNegativeLogarithm = sqlerr.New(sqlerr.InvalidArgumentForLogarithm, "cannot take logarithm of a negative number")
)

const (
	// maxExponent bounds the power to which e is raised.
	maxExponent = 6000
	// log10E is cut where PostgreSQL cuts it, which decides the scale of a
	// result that is a power of ten.
	log10E = 0.434294481903252
)

var one = apd.New(1, 0)

// Sqrt returns the square root of d.
func Sqrt(d *apd.Decimal) (*apd.Decimal, error) {
	switch {
	case d.Sign() < 0:
		return nil, ErrNegativeSquareRoot
	case d.Form != apd.Finite:
		return d, nil
	}
	_, weight := leadingGroup(d)
	return SqrtToScale(d, inexactScale(2*weight+1, d)), nil
}

// SqrtToScale returns the square root of a finite d that is not negative.
func SqrtToScale(d *apd.Decimal, scale int) *apd.Decimal {
	root := new(big.Int).Sqrt(scaledTo(d, 2*(scale+1)))
	return Round(New(root, scale+1), scale, HalfAwayFromZero)
}

// Exp returns e to the power of d.
func Exp(d *apd.Decimal) (*apd.Decimal, error) {
	switch {
	case isInfinite(d) && d.Negative:
		return zero(0), nil
	case d.Form != apd.Finite:
		return d, nil
	}
	rough, _ := toFloat(d, 0).Float64()
	if math.Abs(rough) >= maxExponent {
		return outOfRange(rough)
	}
	magnitude := int(rough * log10E)
	scale := inexactScale(magnitude, d)
	return fromFloat(exp(toFloat(d, magnitude+scale)), scale), nil
}

// outOfRange is the result of a power whose logarithm is too far from zero.
func outOfRange(logarithm float64) (*apd.Decimal, error) {
	if logarithm > 0 {
		return nil, ErrOverflow
	}
	return zero(maxInexactScale), nil
}

// Ln returns the natural logarithm of d.
func Ln(d *apd.Decimal) (*apd.Decimal, error) {
	if err := checkLogarithm(d); err != nil || d.Form != apd.Finite {
		return d, err
	}
	scale := inexactScale(lnMagnitude(d), d)
	return fromFloat(ln(toFloat(d, scale)), scale), nil
}

// Log returns the logarithm of d to a base.
func Log(base, d *apd.Decimal) (*apd.Decimal, error) {
	switch {
	case isNaN(base) || isNaN(d):
		return NaN(), nil
	case (isInfinite(base) || isInfinite(d)) && (base.Negative || d.Negative):
		return nil, ErrNegativeLogarithm
	case checkLogarithm(base) != nil:
		return nil, checkLogarithm(base)
	case checkLogarithm(d) != nil:
		return nil, checkLogarithm(d)
	case isInfinite(base):
		return Divide(d, base)
	case isInfinite(d):
		return d, nil
	case base.Cmp(one) == 0:
		return nil, ErrDivisionByZero
	}
	baseMagnitude := lnMagnitude(base)
	scale := inexactScale(lnMagnitude(d)-baseMagnitude, base, d)
	digits := scale + 2*max(-baseMagnitude, 0)
	return fromFloat(new(big.Float).Quo(ln(toFloat(d, digits)), ln(toFloat(base, digits))), scale), nil
}

func checkLogarithm(d *apd.Decimal) error {
	switch {
	case d.IsZero():
		return ErrLogarithmOfZero
	case d.Negative:
		return ErrNegativeLogarithm
	}
	return nil
}

// lnMagnitude estimates the power of ten of the first digit of ln(d).
func lnMagnitude(d *apd.Decimal) int {
	if d.Cmp(apd.New(9, -1)) < 0 || d.Cmp(apd.New(11, -1)) > 0 {
		return int(math.Log10(math.Abs(roughLog10(d) * math.Ln10)))
	}
	excess := New(new(big.Int).Sub(coefficient(d), powerOfTen(Scale(d))), Scale(d))
	if excess.IsZero() {
		return 0
	}
	return IntegerDigits(excess) - 1
}

// roughLog10 is exact for a power of ten. It ignores the sign of d.
func roughLog10(d *apd.Decimal) float64 {
	const digits = 15
	magnitude := IntegerDigits(d) - 1
	leading, _ := scaledTo(d, digits-magnitude).Float64()
	return float64(magnitude) + math.Log10(math.Abs(leading)/math.Pow10(digits))
}

// Power returns x to the power of y.
func Power(x, y *apd.Decimal) (*apd.Decimal, error) {
	whole := Round(y, 0, TowardZero)
	switch {
	case isNaN(x) && y.IsZero() || isNaN(y) && !isNaN(x) && x.Cmp(one) == 0:
		return one, nil
	case isNaN(x) || isNaN(y):
		return NaN(), nil
	case x.IsZero() && y.Sign() < 0:
		return nil, ErrZeroToNegativePower
	case x.Sign() < 0 && whole.Cmp(y) != 0:
		return nil, ErrComplexPower
	}
	size := new(apd.Decimal).Abs(x)
	var result *apd.Decimal
	var err error
	switch n := coefficient(whole); {
	case isInfinite(x) || isInfinite(y):
		result = infinitePower(size, y)
	case whole.Cmp(y) == 0 && n.IsInt64() && int64(int32(n.Int64())) == n.Int64():
		result, err = wholePower(size, n.Int64())
	case x.IsZero():
		result = zero(minSignificantDigits)
	default:
		result, err = realPower(size, y)
	}
	if err == nil && x.Sign() < 0 && whole.Coeff.Bit(0) == 1 {
		result = Negate(result)
	}
	return result, err
}

func infinitePower(x, y *apd.Decimal) *apd.Decimal {
	switch growth := x.Cmp(one) * y.Sign(); {
	case growth > 0:
		return Infinity(false)
	case growth < 0:
		return zero(0)
	}
	return one
}

// wholePower multiplies, so it reaches larger results than realPower does. As in
// PostgreSQL 15, the scale of its result does not depend on that result's size.
func wholePower(x *apd.Decimal, n int64) (*apd.Decimal, error) {
	magnitude := 0.0
	if !x.IsZero() {
		magnitude = float64(n) * roughLog10(x)
	}
	scale := inexactScale(0, x)
	switch {
	case magnitude > MaxIntegerDigits:
		return nil, ErrOverflow
	case magnitude+1 < -float64(scale):
		return zero(scale), nil
	}
	square := toFloat(x, int(magnitude)+scale)
	result := big.NewFloat(1).SetPrec(square.Prec())
	for left := max(n, -n); left > 0; left >>= 1 {
		if left&1 == 1 {
			result.Mul(result, square)
		}
		square.Mul(square, square)
	}
	if n < 0 {
		result.Quo(big.NewFloat(1), result)
	}
	return Checked(fromFloat(result, scale))
}

func realPower(x, y *apd.Decimal) (*apd.Decimal, error) {
	logarithm := func(digits int) *big.Float {
		return new(big.Float).Mul(ln(toFloat(x, digits)), toFloat(y, digits))
	}
	leadingZeros := max(-lnMagnitude(x), 0)
	rough, _ := logarithm(leadingZeros).Float64()
	if math.Abs(rough) >= maxExponent {
		return outOfRange(rough)
	}
	magnitude := int(rough * log10E)
	scale := inexactScale(magnitude, x, y)
	return fromFloat(exp(logarithm(leadingZeros+max(magnitude+scale, 0))), scale), nil
}
