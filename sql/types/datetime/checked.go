package datetime

import "math"

// checked does integer arithmetic and remembers whether any of it overflowed,
// so that a formula needs one test, at its end.
type checked struct{ overflowed bool }

func (c *checked) require(fits bool) { c.overflowed = c.overflowed || !fits }

func (c *checked) add(a, b int64) int64 {
	c.require((a+b > a) == (b > 0))
	return a + b
}

func (c *checked) sub(a, b int64) int64 {
	c.require((a-b < a) == (b > 0))
	return a - b
}

// scale multiplies n by a positive unit.
func (c *checked) scale(n, unit int64) int64 {
	c.require(n*unit/unit == n)
	return n * unit
}

func (c *checked) narrow(n int64) int32 {
	c.require(n == int64(int32(n)))
	return int32(n)
}

// whole drops the fraction of f.
func (c *checked) whole(f float64) int64 {
	c.require(fitsInt64(f))
	return int64(f)
}

// interval ends a formula that gives an interval.
func (c *checked) interval(months, days, micros int64) (Interval, error) {
	result := Interval{Months: c.narrow(months), Days: c.narrow(days), Micros: micros}
	if c.overflowed {
		return Interval{}, errIntervalRange
	}
	return result, nil
}

func fitsInt64(f float64) bool { return f >= math.MinInt64 && f < math.MaxInt64 }

func floorMod(n, unit int64) int64 {
	if n%unit < 0 {
		return n%unit + unit
	}
	return n % unit
}

func floorDiv(n, unit int64) int64 {
	if n%unit < 0 {
		return n/unit - 1
	}
	return n / unit
}

func magnitude(n int64) uint64 {
	if n < 0 {
		return -uint64(n)
	}
	return uint64(n)
}
