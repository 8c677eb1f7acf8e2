package vector

import (
	"cmp"
	"math"

	"github.com/eddydb/eddy/sql/functions"
	"github.com/eddydb/eddy/sql/modules/typed"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
)

// packed is for functions that read each item once.
var packed = typed.String(Type.Type)

// Add adds the type, with its functions, operators and casts.
func Add(r *functions.Registry) {
	r.AddType(Type.Type)
	r.AddCasts(functions.Cast{
		From: Type.Type, To: types.Float4.Array, Coercion: functions.Implicit,
		Convert: func(_ *functions.Context, args []types.Value) (types.Value, error) { return asArray(args[0]), nil },
	})
	for _, item := range []*types.Type{types.Int4, types.Float4, types.Float8, types.Numeric} {
		r.AddCasts(typed.Cast(typed.Raw(item.Array), Type, functions.Assignment, fromArrayOf(item)))
	}
	distance := func(name string, f func(a, b string) float64) functions.Function {
		return typed.Binary(name, packed, packed, typed.Float8, f)
	}
	r.AddAs(distance("l2_distance", euclidean), "<->")
	r.AddAs(distance("cosine_distance", cosine), "<=>")
	r.AddAs(distance("l1_distance", taxicab), "<+>")
	add := itemwise(func(x, y float32) float32 { return x + y })
	r.Add(
		distance("inner_product", dot),
		distance("<#>", func(a, b string) float64 { return -dot(a, b) }),
		typed.Binary("+", Type, Type, Type, add),
		typed.Binary("-", Type, Type, Type, itemwise(func(x, y float32) float32 { return x - y })),
		typed.Binary("*", Type, Type, Type, itemwise(func(x, y float32) float32 { return x * y })),
		typed.Binary("||", Type, Type, Type, func(a, b []float32) []float32 { return append(a, b...) }),
		typed.Unary("vector_dims", packed, typed.Int4, func(v string) int64 { return int64(len(v) / itemSize) }),
		typed.Unary("vector_norm", Type, typed.Float8, norm),
		typed.Unary("l2_normalize", Type, Type, normalize),
		typed.Ternary("subvector", Type, typed.Int4, typed.Int4, Type, subvector),
		typed.Fold("sum", Type, add),
		functions.Function{Name: "avg", Args: typed.Takes(Type.Type), Result: Type.Type, Aggregate: func() functions.Accumulator {
			return new(mean)
		}},
	)
}

func fromArrayOf(item *types.Type) func(types.Value) []float32 {
	return func(array types.Value) []float32 {
		if len(array.List().Dims) > 1 {
			typed.Fail(sqlerr.DataException, "array must be 1-D")
		}
		return typed.Map(array.List().Items, func(v types.Value) float32 {
			switch {
			case v.IsNull():
				typed.Fail(sqlerr.NullValueNotAllowed, "array must not contain nulls")
			case item == types.Int4:
				return float32(v.Int())
			case item == types.Numeric:
				v = typed.Must(types.Float4.Parse(nil, item.Text(nil, v)))
			}
			return float32(v.Float())
		})
	}
}

func checkAlike(a, b int) {
	if a != b {
		typed.Fail(sqlerr.DataException, "different vector dimensions %d and %d", a, b)
	}
}

// total sums a term for each pair of items. Like pgvector, it sums in single precision.
func total(a, b string, term func(x, y float32) float32) float64 {
	checkAlike(len(a)/itemSize, len(b)/itemSize)
	var sum float32
	for i := range len(a) / itemSize {
		sum += term(itemAt(a, i), itemAt(b, i))
	}
	return float64(sum)
}

func dot(a, b string) float64 { return total(a, b, func(x, y float32) float32 { return x * y }) }

func euclidean(a, b string) float64 {
	return math.Sqrt(total(a, b, func(x, y float32) float32 { return (x - y) * (x - y) }))
}

func taxicab(a, b string) float64 {
	return total(a, b, func(x, y float32) float32 { return max(x-y, y-x) })
}

func cosine(a, b string) float64 {
	return 1 - max(-1, min(1, dot(a, b)/math.Sqrt(dot(a, a)*dot(b, b))))
}

func itemwise(operation func(x, y float32) float32) func(a, b []float32) []float32 {
	return func(a, b []float32) []float32 {
		checkAlike(len(a), len(b))
		for i := range a {
			a[i] = operation(a[i], b[i])
			if math.IsInf(float64(a[i]), 0) {
				typed.Fail(sqlerr.NumericValueOutOfRange, "value out of range: overflow")
			}
		}
		return a
	}
}

func norm(items []float32) float64 {
	sum := 0.0
	for _, item := range items {
		sum += float64(item) * float64(item)
	}
	return math.Sqrt(sum)
}

func normalize(items []float32) []float32 {
	length := cmp.Or(norm(items), 1)
	return typed.Map(items, func(item float32) float32 { return float32(float64(item) / length) })
}

func subvector(items []float32, first, count int64) []float32 {
	start, end := max(first-1, 0), min(first-1+count, int64(len(items)))
	if start >= end {
		return nil
	}
	return items[start:end]
}

type mean struct {
	sums  []float64
	count float64
}

func (m *mean) Add(_ *functions.Context, args []types.Value) (err error) {
	defer sqlerr.Catch(&err)
	items := unpack(args[0])
	if m.sums == nil {
		m.sums = make([]float64, len(items))
	}
	checkAlike(len(m.sums), len(items))
	for i, item := range items {
		m.sums[i] += float64(item)
	}
	m.count++
	return nil
}

func (m *mean) Result(*functions.Context) (types.Value, error) {
	if m.sums == nil {
		return types.Null, nil
	}
	return pack(typed.Map(m.sums, func(sum float64) float32 { return float32(sum / m.count) })), nil
}

func (m *mean) Size() int { return 8 * len(m.sums) }
