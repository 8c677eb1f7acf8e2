package datetime

import "math"

// Interval keeps months and days apart from the time, because their length
// depends on the date that they are added to.
type Interval struct {
	Months, Days int32
	Micros       int64
}

// Add sums each part on its own.
func (i Interval) Add(j Interval) (Interval, error) {
	var c checked
	return c.interval(int64(i.Months)+int64(j.Months), int64(i.Days)+int64(j.Days), c.add(i.Micros, j.Micros))
}

// Sub subtracts each part on its own.
func (i Interval) Sub(j Interval) (Interval, error) {
	var c checked
	return c.interval(int64(i.Months)-int64(j.Months), int64(i.Days)-int64(j.Days), c.sub(i.Micros, j.Micros))
}

// Negate reverses each part.
func (i Interval) Negate() (Interval, error) { return Interval{}.Sub(i) }

// Multiply scales each part. Fractions of a month spill into days, and
// fractions of a day into the time.
func (i Interval) Multiply(factor float64) (Interval, error) {
	// The conversions keep the compiler from fusing a product into a later sum.
	return spill(float64(float64(i.Months)*factor), float64(float64(i.Days)*factor), float64(float64(i.Micros)*factor))
}

// Divide is the inverse of Multiply. The divisor is not zero.
func (i Interval) Divide(divisor float64) (Interval, error) {
	return spill(float64(i.Months)/divisor, float64(i.Days)/divisor, float64(i.Micros)/divisor)
}

func spill(months, days, micros float64) (Interval, error) {
	// Rounding to six places lets a third of a month be exactly ten days.
	settle := func(f float64) float64 { return math.RoundToEven(f*1e6) / 1e6 }
	var c checked
	wholeMonths, wholeDays := c.whole(months), c.whole(days)
	spiltDays := settle((months - math.Trunc(months)) * daysPerMonth)
	spiltSeconds := settle((days - math.Trunc(days) + spiltDays - math.Trunc(spiltDays)) * secondsPerDay)
	carriedDays := math.Trunc(spiltSeconds / secondsPerDay)
	spiltSeconds -= carriedDays * secondsPerDay
	return c.interval(wholeMonths, c.add(wholeDays, c.whole(math.Trunc(spiltDays)+carriedDays)),
		c.whole(math.RoundToEven(micros+float64(spiltSeconds*1e6))))
}

// JustifyHours turns each 24 hours into a day.
func (i Interval) JustifyHours() (Interval, error) {
	var c checked
	days, micros := carry(int64(i.Days), i.Micros, Day)
	return c.interval(int64(i.Months), days, micros)
}

// JustifyDays turns each 30 days into a month.
func (i Interval) JustifyDays() (Interval, error) {
	var c checked
	months, days := carry(int64(i.Months), int64(i.Days), daysPerMonth)
	return c.interval(months, days, i.Micros)
}

// Justify does both, and leaves all parts with one sign.
func (i Interval) Justify() (Interval, error) {
	var c checked
	days, micros := carry(int64(i.Months)*daysPerMonth+int64(i.Days), i.Micros, Day)
	return c.interval(days/daysPerMonth, days%daysPerMonth, micros)
}

// carry rewrites high*base + low so that low is under base and the signs agree.
func carry(high, low, base int64) (int64, int64) {
	switch high, low = high+low/base, low%base; {
	case high > 0 && low < 0:
		return high - 1, low + base
	case high < 0 && low > 0:
		return high + 1, low - base
	}
	return high, low
}
