package decimal

import (
	"math"
	"math/big"

	"github.com/cockroachdb/apd/v3"
)

// Logarithms and powers are worked out in binary, because apd's own stop short
// of the precision and the exponents that numeric allows.

// guardDigits absorb the rounding errors of a calculation.
const guardDigits = 40

// toFloat converts d, with enough precision for a result of so many digits.
func toFloat(d *apd.Decimal, digits int) *big.Float {
	precision := uint(float64(max(digits, 0)+guardDigits) * math.Ln10 / math.Ln2)
	numerator, denominator := new(big.Float).SetInt(coefficient(d)), new(big.Float).SetInt(powerOfTen(Scale(d)))
	return new(big.Float).SetPrec(precision).Quo(numerator, denominator)
}

// fromFloat rounds twice, so that a result that should end in an exact half
// rounds as one.
func fromFloat(x *big.Float, scale int) *apd.Decimal {
	const extra = guardDigits / 2
	n, _ := new(big.Float).Mul(x, new(big.Float).SetInt(powerOfTen(scale+extra))).Int(nil)
	return Round(Round(New(n, scale+extra), scale+extra-1, HalfAwayFromZero), scale, HalfAwayFromZero)
}

// reductionBits says how small to make the argument of a series: the smaller,
// the fewer the terms.
func reductionBits(x *big.Float) int { return int(math.Sqrt(float64(x.Prec()))) / 2 }

// below reports whether |x| < 2^exponent.
func below(x *big.Float, exponent int) bool { return x.Sign() == 0 || x.MantExp(nil) <= exponent }

// exp sums the Taylor series of x / 2^k, and squares it k times.
func exp(x *big.Float) *big.Float {
	halvings := max(x.MantExp(nil)+reductionBits(x), 0)
	precision := x.Prec() + uint(halvings)
	small := new(big.Float).SetMantExp(x, -halvings)
	sum, term := big.NewFloat(1).SetPrec(precision), big.NewFloat(1).SetPrec(precision)
	for n := 1.0; !below(term, -int(precision)); n++ {
		sum.Add(sum, term.Quo(term.Mul(term, small), big.NewFloat(n)))
	}
	for range halvings {
		sum.Mul(sum, sum)
	}
	return sum
}

// ln takes square roots until x is near 1, where ln(x) = 2 atanh((x-1) / (x+1)).
func ln(x *big.Float) *big.Float {
	nearness, unit := reductionBits(x), big.NewFloat(1)
	precision := x.Prec() + uint(nearness)
	root, roots := new(big.Float).SetPrec(precision).Set(x), 0
	for ; !below(new(big.Float).Sub(root, unit), -nearness); roots++ {
		root.Sqrt(root)
	}
	power := new(big.Float).Quo(new(big.Float).Sub(root, unit), new(big.Float).Add(root, unit))
	sum, square := new(big.Float).Set(power), new(big.Float).Mul(power, power)
	for n := 3.0; !below(power, -int(precision)); n += 2 {
		sum.Add(sum, new(big.Float).Quo(power.Mul(power, square), big.NewFloat(n)))
	}
	return sum.SetMantExp(sum, roots+1)
}
