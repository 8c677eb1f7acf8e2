package functions

import (
	"math"
	"math/bits"
	"math/rand/v2"

	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
)

func addRandomFunctions(r *Registry) {
	double := types.Float8
	r.Add(
		Function{Name: "random", Result: double, Volatility: Volatile, Scalar: func(ctx *Context, _ []types.Value) (types.Value, error) {
			return types.NewFloat(ctx.Session.Random().fraction()), nil
		}},
		Function{Name: "setseed", Args: takes(double), Result: types.Void, Volatility: Volatile, Scalar: setSeed},
	)
	for _, args := range [][]*types.Type{nil, {double}, {double, double}} {
		r.Add(Function{Name: "random_normal", Args: args, Result: double, Volatility: Volatile, Scalar: randomNormal})
	}
}

// Random is a session's generator: xoroshiro128**, so that a seed gives the
// numbers that it gives in PostgreSQL. The zero value seeds itself.
type Random struct{ state [2]uint64 }

// seed fills the state by splitmix64.
func (r *Random) seed(seed uint64) {
	for i := range r.state {
		seed += 0x9e3779b97f4a7c15
		z := (seed ^ seed>>30) * 0xbf58476d1ce4e5b9
		z = (z ^ z>>27) * 0x94d049bb133111eb
		r.state[i] = z ^ z>>31
	}
}

// Uint64 implements rand.Source.
func (r *Random) Uint64() uint64 {
	if r.state == [2]uint64{} {
		r.seed(rand.Uint64())
	}
	first, mixed := r.state[0], r.state[0]^r.state[1]
	r.state = [2]uint64{bits.RotateLeft64(first, 24) ^ mixed ^ mixed<<16, bits.RotateLeft64(mixed, 37)}
	return bits.RotateLeft64(first*5, 7) * 9
}

const fractionBits = 52

func (r *Random) fraction() float64 {
	return math.Ldexp(float64(r.Uint64()>>(64-fractionBits)), -fractionBits)
}

func setSeed(ctx *Context, args []types.Value) (types.Value, error) {
	seed := args[0].Float()
	if math.Abs(seed) > 1 || math.IsNaN(seed) {
		return types.Null, sqlerr.New(sqlerr.InvalidParameterValue,
			"setseed parameter %s is out of allowed range [-1,1]", types.Float8.Text(&ctx.Env, args[0]))
	}
	ctx.Session.Random().seed(uint64(int64(seed * (1<<fractionBits - 1))))
	return types.NewString(""), nil
}

func randomNormal(ctx *Context, args []types.Value) (types.Value, error) {
	x := rand.New(ctx.Session.Random()).NormFloat64()
	if len(args) > 1 {
		x *= args[1].Float()
	}
	if len(args) > 0 {
		x += args[0].Float()
	}
	return types.NewFloat(x), nil
}
