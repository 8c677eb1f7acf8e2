package functions

import "math"

// Package math is often off in the last digit, where C's library is not: its
// Log10(1000) is not 3. These functions work at twice the precision and round
// once. Their arguments are finite, and positive where a logarithm is taken.

func preciseExp(x float64) float64 { return twofold{high: x}.exp() }

func preciseLog(x float64) float64 { return twofoldLog(x).high }

func preciseLog10(x float64) float64 { return twofoldLog(x).times(twofoldLog10E).high }

func precisePow(x, y float64) float64 {
	if y == 2 { // common, and a product can lie exactly between two floats
		return x * x
	}
	log := twofoldLog(x)
	if rough := log.high * y; math.Abs(rough) > beyondExpRange {
		return math.Exp(rough)
	}
	return log.times(twofold{high: y}).exp()
}

// twofold is the unevaluated sum of a float and its rounding error.
type twofold struct{ high, low float64 }

var (
	twofoldLn2    = twofold{math.Ln2, 2.3190468138462996e-17}
	twofoldLog10E = twofold{math.Log10E, 1.098319650216765e-17}
)

// beyondExpRange is an exponent whose power of e no float can hold.
const beyondExpRange = 800

func exactSum(a, b float64) twofold {
	sum := a + b
	partOfB := sum - a
	return twofold{sum, (a - (sum - partOfB)) + (b - partOfB)}
}

func (a twofold) plus(b twofold) twofold {
	sum := exactSum(a.high, b.high)
	return exactSum(sum.high, sum.low+a.low+b.low)
}

func (a twofold) times(b twofold) twofold {
	product := float64(a.high * b.high) // the conversion keeps it from being fused
	return exactSum(product, math.FMA(a.high, b.high, -product)+a.high*b.low+a.low*b.high)
}

func (a twofold) over(n float64) twofold {
	quotient := a.high / n
	return exactSum(quotient, (math.FMA(-quotient, n, a.high)+a.low)/n)
}

// expm1 returns e^a - 1 for an a within about one half of zero.
func (a twofold) expm1() twofold {
	const halvings, terms = 5, 10
	a = a.over(1 << halvings)
	var sum twofold
	for n := float64(terms); n > 0; n-- {
		sum = sum.plus(twofold{high: 1}).times(a).over(n)
	}
	for range halvings {
		sum = sum.times(sum.plus(twofold{high: 2}))
	}
	return sum
}

func (a twofold) exp() float64 {
	if math.Abs(a.high) > beyondExpRange {
		return math.Exp(a.high)
	}
	doublings := math.Round(a.high / math.Ln2)
	rest := a.plus(twofoldLn2.times(twofold{high: -doublings}))
	return math.Ldexp(rest.expm1().plus(twofold{high: 1}).high, int(doublings))
}

// twofoldLog improves math.Log by one step of Newton's method.
func twofoldLog(x float64) twofold {
	fraction, doublings := math.Frexp(x)
	if fraction < math.Sqrt2/2 {
		fraction, doublings = 2*fraction, doublings-1
	}
	guess := math.Log(fraction)
	correction := twofold{high: -guess}.expm1().times(twofold{high: fraction}).plus(twofold{high: fraction - 1})
	return correction.plus(twofold{high: guess}).plus(twofoldLn2.times(twofold{high: float64(doublings)}))
}
