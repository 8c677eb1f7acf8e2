package types

import (
	"encoding/binary"
	"fmt"
	"math"
	"time"

	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types/datetime"
)

// Interval holds a Duration.
var Interval = Define(Type{
	OID: 1186, ArrayOID: 1187, Name: "interval", Size: 16, StableText: true,
	Category: CategoryTimespan, Preferred: true, Ordered: true,
	Parse: func(env *Env, text string) (Value, error) {
		return ParseInterval(text, NoModifier, env.Styles.Interval)
	},
	AppendText: appendInterval,
	AppendJSON: func(env *Env, dst []byte, v Value) []byte {
		return append(appendInterval(env, append(dst, '"'), v), '"')
	},
	DecodeBinary: func(data []byte) (Value, error) {
		if err := checkBinarySize(data, 16); err != nil {
			return Null, err
		}
		return NewInterval(Duration{
			Micros: int64(binary.BigEndian.Uint64(data)),
			Days:   int32(binary.BigEndian.Uint32(data[8:])),
			Months: int32(binary.BigEndian.Uint32(data[12:])),
		}), nil
	},
	AppendBinary: func(dst []byte, v Value) []byte {
		d := v.Interval()
		dst = binary.BigEndian.AppendUint64(dst, uint64(d.Micros))
		dst = binary.BigEndian.AppendUint32(dst, uint32(d.Days))
		return binary.BigEndian.AppendUint32(dst, uint32(d.Months))
	},
	Modifiers: &Modifiers{
		Pack:   packIntervalModifier,
		Format: formatIntervalModifier,
		Apply: func(v Value, mod Modifier, _ bool) (Value, error) {
			return restrictInterval(datetime.Interval(v.Interval()), mod)
		},
	},
})

// ParseInterval reads an interval and applies mod, which also gives a bare
// number its unit: interval '30' day.
func ParseInterval(text string, mod Modifier, style datetime.IntervalStyle) (Value, error) {
	fields, _ := unpackIntervalModifier(mod)
	interval, err := datetime.ParseInterval(text, fields, style)
	if err != nil {
		return Null, err
	}
	return restrictInterval(interval, mod)
}

// Span measures d with 30-day months and 24-hour days. It saturates at about
// 292 years either way.
func (d Duration) Span() time.Duration {
	const (
		maxMicros = math.MaxInt64 / int64(time.Microsecond)
		maxDays   = maxMicros/datetime.Day + 2 // saturates, yet cannot overflow
	)
	days, micros := d.normalized()
	switch micros += max(-maxDays, min(days, maxDays)) * datetime.Day; {
	case micros > maxMicros:
		return math.MaxInt64
	case micros < -maxMicros:
		return math.MinInt64
	}
	return time.Duration(micros) * time.Microsecond
}

// An interval's modifier has the fields in its upper half and the precision,
// or anyPrecision, in its lower half.
const anyPrecision = 0xffff

func packIntervalModifier(args []int32) (Modifier, error) {
	switch {
	case len(args) < 1 || len(args) > 2 || !datetime.Fields(args[0]).Valid():
		return NoModifier, sqlerr.New(sqlerr.InvalidParameterValue, "invalid INTERVAL type modifier")
	case len(args) == 1 && datetime.Fields(args[0]) == datetime.AllFields:
		return NoModifier, nil
	case len(args) == 1:
		return Modifier(args[0]<<16 | anyPrecision), nil
	case args[1] < 0:
		return NoModifier, sqlerr.New(sqlerr.InvalidParameterValue, "INTERVAL(%d) precision must not be negative", args[1])
	}
	return Modifier(args[0]<<16 | min(args[1], datetime.MaxPrecision)), nil
}

func unpackIntervalModifier(mod Modifier) (fields datetime.Fields, precision int) {
	return datetime.Fields(mod>>16) & datetime.AllFields, int(mod & anyPrecision)
}

func formatIntervalModifier(mod Modifier) string {
	fields, precision := unpackIntervalModifier(mod)
	if precision == anyPrecision {
		return fields.TypeName()
	}
	return fmt.Sprintf("%s(%d)", fields.TypeName(), precision)
}

func restrictInterval(interval datetime.Interval, mod Modifier) (Value, error) {
	interval, err := interval.Restrict(unpackIntervalModifier(mod))
	if err != nil {
		return Null, err
	}
	return NewInterval(Duration(interval)), nil
}

func appendInterval(env *Env, dst []byte, v Value) []byte {
	return datetime.Interval(v.Interval()).Append(dst, env.Styles.Interval)
}
