package functions

import (
	"math"

	"github.com/eddydb/eddy/sql/libm"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
)

const radiansPerDegree = math.Pi / 180

func addTrigonometry(r *Registry) {
	double := types.Float8
	one, two := takes(double), takes(double, double)
	for name, op := range map[string]func(float64) float64{
		"sin": libm.Sin, "cos": libm.Cos, "tan": libm.Tan, "cot": func(x float64) float64 { return 1 / libm.Tan(x) },
		"asin": libm.Asin, "acos": libm.Acos, "atan": libm.Atan,
		"sind": sinDegrees, "cosd": cosDegrees,
		"tand":  func(x float64) float64 { return unsignedZero(sinDegrees(x) / cosDegrees(x)) },
		"cotd":  func(x float64) float64 { return unsignedZero(cosDegrees(x) / sinDegrees(x)) },
		"asind": asinDegrees, "acosd": acosDegrees, "atand": func(x float64) float64 { return atanToDegrees(libm.Atan(x)) },
		"sinh": libm.Sinh, "cosh": libm.Cosh, "tanh": libm.Tanh, "asinh": libm.Asinh, "acosh": libm.Acosh, "atanh": libm.Atanh,
		"erf": libm.Erf, "erfc": libm.Erfc,
	} {
		r.Add(pure(name, one, double, partialFloat(func(x float64) (float64, error) {
			y := op(x)
			if math.IsNaN(y) && !math.IsNaN(x) {
				return 0, sqlerr.New(sqlerr.NumericValueOutOfRange, "input is out of range")
			}
			return y, nil
		})))
	}
	r.Add(
		pure("degrees", one, double, partialFloat(func(x float64) (float64, error) { return divideFloats(x, radiansPerDegree) })),
		pure("radians", one, double, partialFloat(func(x float64) (float64, error) { return multiplyFloats(x, radiansPerDegree) })),
		pure("atan2", two, double, binaryFloat(func(y, x float64) (float64, error) { return libm.Atan2(y, x), nil })),
		pure("atan2d", two, double, binaryFloat(func(y, x float64) (float64, error) { return atanToDegrees(libm.Atan2(y, x)), nil })),
	)
}

// The functions in degrees are scaled by these, which makes them exact at 30, 45, 60 and 90.
var (
	sinOf30                = sinOfDegrees(30)
	versineOf60            = versineOfDegrees(60)
	asinOfHalf, acosOfHalf = libm.Asin(0.5), libm.Acos(0.5)
	atanOfOne              = libm.Atan(1)
)

func sinOfDegrees(x float64) float64 { return libm.Sin(x * radiansPerDegree) }

func versineOfDegrees(x float64) float64 { return 1 - libm.Cos(x*radiansPerDegree) }

func unsignedZero(x float64) float64 {
	if x == 0 {
		return 0
	}
	return x
}

func sinUpTo30(x float64) float64 { return sinOfDegrees(x) / sinOf30 / 2 }

func cosUpTo60(x float64) float64 { return 1 - versineOfDegrees(x)/versineOf60/2 }

// firstQuadrant returns the angle from 0 to 90 with the same sine and cosine, but for their signs.
func firstQuadrant(x float64) (angle, sinSign, cosSign float64) {
	angle = math.Mod(x, 360)
	sinSign = 1
	cosSign = 1
	if angle < 0 {
		angle = -angle
		sinSign = -sinSign
	}
	if angle > 180 {
		angle = 360 - angle
		sinSign = -sinSign
	}
	if angle > 90 {
		angle = 180 - angle
		cosSign = -cosSign
	}
	return angle, sinSign, cosSign
}

func sinDegrees(x float64) float64 {
	angle, sign, _ := firstQuadrant(x)
	if angle <= 30 {
		return sign * sinUpTo30(angle)
	}
	return sign * cosUpTo60(90-angle)
}

func cosDegrees(x float64) float64 {
	angle, _, sign := firstQuadrant(x)
	if angle <= 60 {
		return sign * cosUpTo60(angle)
	}
	return sign * sinUpTo30(90-angle)
}

func asinDegrees(x float64) float64 {
	switch {
	case x < 0:
		return -asinDegrees(-x)
	case x <= 0.5:
		return float64(libm.Asin(x) / asinOfHalf * 30) // the conversion keeps it from being fused
	}
	return 90 - acosAboveHalf(x)
}

func acosDegrees(x float64) float64 {
	if x > 0.5 {
		return acosAboveHalf(x)
	}
	return 90 - asinDegrees(x)
}

func acosAboveHalf(x float64) float64 { return float64(libm.Acos(x) / acosOfHalf * 60) }

func atanToDegrees(radians float64) float64 { return radians / atanOfOne * 45 }
