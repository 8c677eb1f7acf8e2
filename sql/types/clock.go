package types

import (
	"fmt"

	"github.com/eddydb/eddy/sql/types/datetime"
)

// Time holds a datetime.Clock.
var Time = defineClock(Type{
	OID: 1083, ArrayOID: 1183, Name: "time", SQLName: "time without time zone", Size: 8,
	AppendText:   func(_ *Env, dst []byte, v Value) []byte { return datetime.Clock(v.n).Append(dst) },
	AppendBinary: func(dst []byte, v Value) []byte { return appendBigEndian(dst, v.n, 8) },
}, func(v Value) datetime.ZonedClock { return datetime.Clock(v.n).In(0) }, func(z datetime.ZonedClock) Value {
	c, _ := z.Parts()
	return NewInt(int64(c))
})

// TimeTZ holds a datetime.ZonedClock.
var TimeTZ = defineClock(Type{
	OID: 1266, ArrayOID: 1270, Name: "timetz", SQLName: "time with time zone", Size: 12,
	AppendText: func(_ *Env, dst []byte, v Value) []byte { return datetime.ZonedClock(v.n).Append(dst) },
	AppendBinary: func(dst []byte, v Value) []byte {
		c, east := datetime.ZonedClock(v.n).Parts()
		return appendBigEndian(appendBigEndian(dst, int64(c), 8), -east/datetime.Second, 4)
	},
}, func(v Value) datetime.ZonedClock { return datetime.ZonedClock(v.n) }, func(z datetime.ZonedClock) Value { return NewInt(int64(z)) })

// maxBinaryOffset is in seconds. As in PostgreSQL, a zone's name or an interval can give a larger one.
const maxBinaryOffset = 16*60*60 - 1

// defineClock completes a type whose values become a ZonedClock by load, and come back by store.
func defineClock(t Type, load func(Value) datetime.ZonedClock, store func(datetime.ZonedClock) Value) *Type {
	t.Category = CategoryDateTime
	t.Ordered = true
	t.StableText = true
	t.Parse = func(env *Env, text string) (Value, error) {
		z, err := datetime.ParseClock(text, t.Name == "timetz", timeSetting(env))
		return store(z), err
	}
	t.AppendJSON = func(env *Env, dst []byte, v Value) []byte { return append(t.AppendText(env, append(dst, '"'), v), '"') }
	t.DecodeBinary = func(data []byte) (Value, error) {
		if err := checkBinarySize(data, int(t.Size)); err != nil {
			return Null, err
		}
		micros, _ := decodeBigEndian(data[:8], 8)
		var west int64
		if len(data) > 8 {
			west, _ = decodeBigEndian(data[8:], 4)
		}
		z, err := datetime.ClockOf(micros, -west*datetime.Second)
		if err == nil && max(west, -west) > maxBinaryOffset {
			return Null, datetime.ErrDisplacement
		}
		return store(z), err
	}
	t.Modifiers = &Modifiers{
		Pack: timestampModifiers("").Pack,
		Format: func(mod Modifier) string {
			if mod == NoModifier {
				return t.SQLName
			}
			return fmt.Sprintf("time(%d)%s", mod, t.SQLName[len("time"):])
		},
		Apply: func(v Value, mod Modifier, _ bool) (Value, error) {
			if mod == NoModifier {
				return v, nil
			}
			c, east := load(v).Parts()
			return store(c.Round(int(mod)).In(east)), nil
		},
	}
	return Define(t)
}
