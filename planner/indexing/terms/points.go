package terms

import (
	"math"

	"github.com/eddydb/eddy/sql/functions"
	"github.com/eddydb/eddy/sql/modules/point"
	"github.com/eddydb/eddy/sql/types"
	"github.com/eddydb/eddy/storage"
)

// Points gives a point a term for each of its coordinates.
func Points(Column) Strategy { return points{} }

type points struct{}

func appendCoordinate(dst []byte, axis string, f float64) []byte {
	return types.NaturalOrder.AppendKey(append(dst, axis...), types.NewFloat(f))
}

func (points) Terms(prefix []byte, v types.Value, emit func([]byte)) {
	p := point.Type.Get(v)
	emit(appendCoordinate(prefix, "x", real(p)))
	emit(appendCoordinate(prefix, "y", imag(p)))
}

func (points) Serves(operator string, _ *types.Type) bool {
	return isAmong(operator, "~=", "<<", ">>", "<<|", "|>>", "<^", ">^")
}

func (points) Query(_ *functions.Context, test Test) Query {
	p := point.Type.Get(test.Operand)
	switch test.Operator {
	case "<<":
		return along("x", math.Inf(-1), real(p))
	case ">>":
		return along("x", real(p), math.Inf(1))
	case "<<|", "<^":
		return along("y", math.Inf(-1), imag(p))
	case "|>>", ">^":
		return along("y", imag(p), math.Inf(1))
	}
	const margin = 2 * point.Tolerance
	return along("x", real(p)-margin, real(p)+margin)
}

func along(axis string, first, last float64) Query {
	span := storage.Span{Start: appendCoordinate(nil, axis, first), End: storage.PrefixEnd(appendCoordinate(nil, axis, last))}
	return inSpans(axis, span).Lossy()
}
