package terms

import (
	"encoding/binary"
	"math"
	"math/bits"
	"strconv"

	"github.com/eddydb/eddy/sql/functions"
	"github.com/eddydb/eddy/sql/modules/ranges"
	"github.com/eddydb/eddy/sql/types"
	"github.com/eddydb/eddy/storage"
)

// Ranges gives a range, or the hull of a multirange, one term: its size class, its lower end and its upper end.
//
// The ranges of a class are no longer than its limit, so those that reach a point begin within that distance before it.
// A search therefore reads one short span for each class, however long some ranges are.
func Ranges(column Column) Strategy { return intervals{column.Type} }

type intervals struct{ column *types.Type }

const (
	// bitsPerClass makes each size class 8 times as long as the one before.
	bitsPerClass = 3
	sizeClasses  = 64/bitsPerClass + 2
	// emptyRange is the whole term of a range without values.
	emptyRange = sizeClasses
)

// interval is the coordinates from low to high, with both. Coordinates rise with values, and close values may share one.
type interval struct{ low, high uint64 }

var anywhere = interval{0, math.MaxUint64}

func from(low uint64) interval  { return interval{low, math.MaxUint64} }
func upTo(high uint64) interval { return interval{0, high} }

func (i interval) has(x uint64) bool { return i.low <= x && x <= i.high }

func hullOf(set ranges.Set) interval {
	hull := set.Hull()
	return interval{coordinate(hull.Lower), coordinate(hull.Upper)}
}

func coordinate(cut ranges.Cut) uint64 {
	switch {
	case cut.Infinity < 0:
		return 0
	case cut.Infinity > 0:
		return math.MaxUint64
	case cut.Value.Kind() == types.KindInt:
		return uint64(cut.Value.Int()) ^ 1<<63
	}
	nearest, _ := strconv.ParseFloat(cut.Value.Numeric().String(), 64) // which is infinite for a number that is too large
	return floatCoordinate(nearest)
}

func floatCoordinate(f float64) uint64 {
	return binary.BigEndian.Uint64(types.NaturalOrder.AppendKey(nil, types.NewFloat(f))[1:])
}

func (r intervals) Terms(prefix []byte, v types.Value, emit func([]byte)) {
	set := ranges.SetOf(r.column, v)
	if len(set) == 0 {
		emit(append(prefix, emptyRange))
		return
	}
	hull := hullOf(set)
	class := (bits.Len64(hull.high-hull.low) + bitsPerClass - 1) / bitsPerClass
	emit(binary.BigEndian.AppendUint64(appendStart(prefix, class, hull.low), hull.high))
}

func appendStart(dst []byte, class int, low uint64) []byte {
	return binary.BigEndian.AppendUint64(append(dst, byte(class)), low)
}

func (intervals) Serves(operator string, _ *types.Type) bool {
	return isAmong(operator, "=", "&&", "@>", "<@", "<<", ">>", "&<", "&>", "-|-")
}

func (intervals) Query(_ *functions.Context, test Test) Query {
	set := ranges.SetOf(test.Type, test.Operand)
	empty := withTerm([]byte{emptyRange})
	switch {
	case len(set) > 0:
	case test.Operator == "@>":
		return everyRow
	case test.Operator == "<@" || test.Operator == "=":
		return empty
	default:
		return noRow
	}
	hull := hullOf(set)
	lower, upper := interval{hull.low, hull.low}, interval{hull.high, hull.high}
	switch test.Operator {
	case "=":
		return ending(lower, upper)
	case "@>":
		return ending(upTo(hull.low), from(hull.high))
	case "<@":
		return AnyOf(ending(hull, hull), empty)
	case "<<":
		return ending(anywhere, upTo(hull.low))
	case ">>":
		return ending(from(hull.high), anywhere)
	case "&<":
		return ending(anywhere, upTo(hull.high))
	case "&>":
		return ending(from(hull.low), anywhere)
	}
	return ending(upTo(hull.high), from(hull.low)) // they overlap or touch
}

// ending returns the ranges whose lower end is in one interval, and whose upper end is in another.
func ending(lower, upper interval) Query {
	var spans []storage.Span
	for class := range sizeClasses {
		longest := uint64(1)<<(class*bitsPerClass) - 1 // a shift past 63 gives 0
		first := max(lower.low, upper.low-min(upper.low, longest))
		last := min(lower.high, upper.high)
		if first <= last {
			spans = append(spans, storage.Span{
				Start: appendStart(nil, class, first), End: storage.PrefixEnd(appendStart(nil, class, last)),
			})
		}
	}
	q := inSpans("", spans...)
	q.Accept = func(term []byte) bool { return upper.has(binary.BigEndian.Uint64(term[len(term)-8:])) }
	return q.Lossy()
}
