package types

import (
	"fmt"
	"time"

	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types/datetime"
)

// Date holds a datetime.Date.
var Date = Define(Type{
	OID: 1082, ArrayOID: 1182, Name: "date", Size: 4, Category: CategoryDateTime, Ordered: true, StableText: true,
	Parse: func(env *Env, text string) (Value, error) {
		return timeValue(datetime.ParseDate(text, timeSetting(env)))
	},
	AppendText: func(env *Env, dst []byte, v Value) []byte { return datetime.Date(v.n).Append(dst, env.Styles.Date) },
	AppendJSON: func(_ *Env, dst []byte, v Value) []byte {
		return append(datetime.Date(v.n).Append(append(dst, '"'), datetime.DateStyle{}), '"')
	},
	DecodeBinary: func(data []byte) (Value, error) {
		return decodeTime(data, 4, datetime.Date.Check)
	},
	AppendBinary: func(dst []byte, v Value) []byte { return appendBigEndian(dst, v.n, 4) },
})

// Timestamp holds a datetime.Timestamp that is the reading of a wall clock.
var Timestamp = defineTimestamp(
	Type{OID: 1114, ArrayOID: 1115, Name: "timestamp", SQLName: "timestamp without time zone"},
	datetime.ParseReading, func(*Env) *time.Location { return nil })

// TimestampTZ holds a datetime.Timestamp that is an instant.
var TimestampTZ = defineTimestamp(
	Type{OID: 1184, ArrayOID: 1185, Name: "timestamptz", SQLName: "timestamp with time zone", Preferred: true},
	datetime.ParseInstant, func(env *Env) *time.Location { return env.Zone })

// NewTime returns t, which is between 4713 BC and 294276 AD, as a timestamptz.
func NewTime(t time.Time) Value { return NewInt(int64(datetime.FromTime(t))) }

// NullIfZero returns a timestamptz, or NULL for the zero time.
func NullIfZero(t time.Time) Value {
	if t.IsZero() {
		return Null
	}
	return NewTime(t)
}

// Time returns a finite timestamptz, in UTC.
func (v Value) Time() time.Time { return datetime.Timestamp(v.n).Time() }

// LoadZone reads a value of the TimeZone setting. The canonical name is what
// SHOW prints, and loads as the same zone.
func LoadZone(name string) (zone *time.Location, canonical string, err error) {
	zone, err = datetime.SessionZone(name)
	if err != nil {
		return nil, "", err
	}
	return zone, zone.String(), nil
}

func defineTimestamp(t Type, parse func(string, datetime.Setting) (datetime.Timestamp, error), shownIn func(*Env) *time.Location) *Type {
	t.Size = 8
	t.Category = CategoryDateTime
	t.Ordered = true
	t.StableText = true
	t.Parse = func(env *Env, text string) (Value, error) { return timeValue(parse(text, timeSetting(env))) }
	t.AppendText = func(env *Env, dst []byte, v Value) []byte {
		return datetime.Timestamp(v.n).Append(dst, shownIn(env), env.Styles.Date)
	}
	t.AppendJSON = func(env *Env, dst []byte, v Value) []byte {
		return append(datetime.Timestamp(v.n).AppendJSON(append(dst, '"'), shownIn(env)), '"')
	}
	t.DecodeBinary = func(data []byte) (Value, error) { return decodeTime(data, 8, datetime.Timestamp.Check) }
	t.AppendBinary = func(dst []byte, v Value) []byte { return appendBigEndian(dst, v.n, 8) }
	t.Modifiers = timestampModifiers(t.SQLName[len("timestamp"):])
	return Define(t)
}

// timestampModifiers takes the words that follow the precision in the type's name.
func timestampModifiers(suffix string) *Modifiers {
	return &Modifiers{
		Pack: func(args []int32) (Modifier, error) {
			switch {
			case len(args) != 1:
				return NoModifier, sqlerr.New(sqlerr.InvalidParameterValue, "invalid type modifier")
			case args[0] < 0:
				return NoModifier, sqlerr.New(sqlerr.InvalidParameterValue, "TIMESTAMP(%d) precision must not be negative", args[0])
			}
			return Modifier(min(args[0], datetime.MaxPrecision)), nil
		},
		Format: func(mod Modifier) string {
			if mod == NoModifier {
				return "timestamp" + suffix
			}
			return fmt.Sprintf("timestamp(%d)%s", mod, suffix)
		},
		Apply: func(v Value, mod Modifier, _ bool) (Value, error) {
			if mod == NoModifier {
				return v, nil
			}
			return timeValue(datetime.Timestamp(v.n).Round(int(mod)))
		},
	}
}

func timeSetting(env *Env) datetime.Setting {
	return datetime.Setting{Zone: env.Zone, Order: env.Styles.Date.Order, Clock: env}
}

func timeValue[T datetime.Date | datetime.Timestamp](t T, err error) (Value, error) {
	if err != nil {
		return Null, err
	}
	return NewInt(int64(t)), nil
}

func decodeTime[T datetime.Date | datetime.Timestamp](data []byte, size int, check func(T) (T, error)) (Value, error) {
	n, err := decodeBigEndian(data, size)
	if err != nil {
		return Null, err
	}
	return timeValue(check(T(n)))
}
