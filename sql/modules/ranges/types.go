package ranges

import (
	"math"

	"github.com/eddydb/eddy/sql/modules/typed"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
	"github.com/eddydb/eddy/sql/types/datetime"
)

// family is a subtype with its range and its multirange.
type family struct {
	subtype *types.Type
	// next returns the value after another. It is nil unless the subtype is discrete.
	next          func(types.Value) (_ types.Value, exists bool)
	single, multi typed.Type[Set]
}

var families = []*family{
	newFamily("int4", types.Int4, [4]uint32{3904, 3905, 4451, 6150}, nextInteger(types.Int4, math.MaxInt32)),
	newFamily("int8", types.Int8, [4]uint32{3926, 3927, 4536, 6157}, nextInteger(types.Int8, math.MaxInt64)),
	newFamily("num", types.Numeric, [4]uint32{3906, 3907, 4532, 6151}, nil),
	newFamily("ts", types.Timestamp, [4]uint32{3908, 3909, 4533, 6152}, nil),
	newFamily("tstz", types.TimestampTZ, [4]uint32{3910, 3911, 4534, 6153}, nil),
	newFamily("date", types.Date, [4]uint32{3912, 3913, 4535, 6155}, nextDate),
}

func nextInteger(t *types.Type, last int64) func(types.Value) (types.Value, bool) {
	return func(v types.Value) (types.Value, bool) {
		if v.Int() == last {
			typed.Fail(sqlerr.NumericValueOutOfRange, "%s out of range", t)
		}
		return types.NewInt(v.Int() + 1), true
	}
}

func nextDate(v types.Value) (types.Value, bool) {
	day := datetime.Date(v.Int())
	return types.NewInt(int64(typed.Must(day.AddDays(1)))), day.Finite()
}

// newFamily takes the OIDs of the range, its array, the multirange and its array.
func newFamily(prefix string, subtype *types.Type, oids [4]uint32, next func(types.Value) (types.Value, bool)) *family {
	f := &family{subtype: subtype, next: next}
	t := types.Type{
		OID: oids[0], ArrayOID: oids[1], Name: prefix + "range", Category: types.CategoryRange, Subtype: subtype,
		Ordered: true, OperatorClass: "range_ops", StableText: true, RoutinePrefix: "range_",
		Layout: types.Layout{Length: -1, Align: subtype.Layout.Align, Storage: 'x'},
	}
	f.single = typed.Type[Set]{Get: getRange, Put: putRange}.Define(t, typed.Forms[Set]{
		Parse: f.parseRange, Format: f.formatRange, Decode: f.decodeRange, Encode: f.encodeRange,
	})
	t.OID = oids[2]
	t.ArrayOID = oids[3]
	t.Name = prefix + "multirange"
	t.Range = f.single.Type
	t.OperatorClass = "multirange_ops"
	t.RoutinePrefix = "multirange_"
	f.multi = typed.Type[Set]{Get: getMultirange, Put: putMultirange}.Define(t, typed.Forms[Set]{
		Parse: f.parseMultirange, Format: f.formatMultirange, Decode: f.decodeMultirange, Encode: f.encodeMultirange,
	})
	return f
}

// between returns a range in canonical form. A NULL bound is none.
func (f *family) between(lower, upper types.Value, hasLower, hasUpper bool) Set {
	span := Span{Cut{Value: lower, After: !hasLower}, Cut{Value: upper, After: hasUpper}}
	if !lower.IsNull() && !upper.IsNull() && types.NaturalOrder.Compare(lower, upper) > 0 {
		typed.Fail(sqlerr.DataException, "range lower bound must be less than or equal to range upper bound")
	}
	if lower.IsNull() {
		span.Lower = Cut{Infinity: -1}
	}
	if upper.IsNull() {
		span.Upper = Cut{Infinity: 1}
	}
	if span.Lower.before(span.Upper) {
		span = Span{f.canonical(span.Lower), f.canonical(span.Upper)}
	}
	if !span.Lower.before(span.Upper) {
		return nil
	}
	return Set{span}
}

func (f *family) canonical(c Cut) Cut {
	if f.next == nil || !c.After {
		return c
	}
	if next, exists := f.next(c.Value); exists {
		return Cut{Value: next}
	}
	return c
}

func (s Span) hasLower() bool { return s.Lower.Infinity == 0 && !s.Lower.After }
func (s Span) hasUpper() bool { return s.Upper.After }

// The flags of the binary form.
const (
	isEmpty = 1 << iota
	lowerInclusive
	upperInclusive
	lowerInfinite
	upperInfinite
)

func (f *family) decodeRange(r *typed.Reader) Set {
	flags := r.Byte()
	if flags&isEmpty != 0 {
		return nil
	}
	var bounds [2]types.Value
	for i, infinite := range []byte{lowerInfinite, upperInfinite} {
		if flags&infinite == 0 {
			bounds[i] = typed.Must(f.subtype.DecodeBinary(r.Bytes(r.Int32())))
		}
	}
	return f.between(bounds[0], bounds[1], flags&lowerInclusive != 0, flags&upperInclusive != 0)
}

func (f *family) encodeRange(dst []byte, s Set) []byte {
	if len(s) == 0 {
		return append(dst, isEmpty)
	}
	var flags byte
	for i, holds := range []bool{s[0].hasLower(), s[0].hasUpper(), s[0].Lower.Infinity != 0, s[0].Upper.Infinity != 0} {
		if holds {
			flags |= lowerInclusive << i
		}
	}
	dst = append(dst, flags)
	for _, bound := range []types.Value{s[0].Lower.Value, s[0].Upper.Value} {
		if !bound.IsNull() {
			dst = appendSized(dst, f.subtype.AppendBinary(nil, bound))
		}
	}
	return dst
}

func appendSized(dst, data []byte) []byte { return append(typed.AppendInt32(dst, len(data)), data...) }

func (f *family) decodeMultirange(r *typed.Reader) Set {
	var spans []Span
	for range r.Count() {
		spans = append(spans, f.decodeRange(typed.NewReader(r.Bytes(r.Int32())))...)
	}
	return normalized(spans)
}

func (f *family) encodeMultirange(dst []byte, s Set) []byte {
	dst = typed.AppendInt32(dst, len(s))
	for i := range s {
		dst = appendSized(dst, f.encodeRange(nil, s[i:i+1]))
	}
	return dst
}
