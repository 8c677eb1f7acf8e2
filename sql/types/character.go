package types

import (
	"fmt"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/eddydb/eddy/sql/sqlerr"
)

// CategoryInternal holds "char", so that it takes no part in choosing among strings.
const CategoryInternal Category = 'Z'

// MaxNameSize bounds the bytes of a value of type name.
const MaxNameSize = 63

// Bpchar is char(n), whose trailing spaces are kept but do not count.
var Bpchar = Define(Type{
	OID: 1042, ArrayOID: 1014, Name: "bpchar", SQLName: "character", Size: -1, RoutinePrefix: "bpchar",
	Category: CategoryString, Ordered: true, OtherClasses: []string{"bpchar_pattern_ops"},
	Parse:      func(_ *Env, text string) (Value, error) { return NewPadded(text), nil },
	AppendText: appendVerbatim,
	DecodeBinary: func(data []byte) (Value, error) {
		v, err := decodeString(data)
		return NewPadded(v.Str()), err
	},
	AppendBinary: appendBytes,
	AppendJSON:   appendQuoted,
	Modifiers:    &Modifiers{Pack: lengthPacker("char"), Format: formatBpchar, Apply: applyBpcharModifier},
})

// Name is the type of identifiers, which are cut to MaxNameSize.
var Name = Define(Type{
	OID: 19, ArrayOID: 1003, Name: "name", Size: MaxNameSize + 1, RoutinePrefix: "name",
	Category: CategoryString, Ordered: true, OwnCollation: CCollation,
	Layout:     Layout{Length: MaxNameSize + 1, Align: 'c', Storage: 'p'},
	Parse:      func(_ *Env, text string) (Value, error) { return NewName(text), nil },
	AppendText: appendVerbatim,
	DecodeBinary: func(data []byte) (Value, error) {
		if len(data) > MaxNameSize {
			return Null, sqlerr.New(sqlerr.NameTooLong, "identifier too long").
				WithDetail("Identifier must be less than %d characters.", MaxNameSize+1)
		}
		return decodeString(data)
	},
	AppendBinary: appendBytes,
	AppendJSON:   appendQuoted,
})

// Char is "char", one byte. It is held as an integer from 0 to 255.
var Char = Define(Type{
	OID: 18, ArrayOID: 1002, Name: "char", SQLName: `"char"`, Size: 1, RoutinePrefix: "char",
	Category: CategoryInternal, Ordered: true,
	Parse:      parseChar,
	AppendText: func(_ *Env, dst []byte, v Value) []byte { return append(dst, charText(v)...) },
	DecodeBinary: func(data []byte) (Value, error) {
		n, err := decodeBigEndian(data, 1)
		return NewInt(int64(byte(n))), err
	},
	AppendBinary: func(dst []byte, v Value) []byte { return append(dst, byte(v.Int())) },
	AppendJSON:   func(_ *Env, dst []byte, v Value) []byte { return AppendJSONString(dst, charText(v)) },
})

// NewName returns as many whole characters of s as fit in a name.
func NewName(s string) Value {
	if len(s) > MaxNameSize {
		s = strings.Clone(strings.ToValidUTF8(s[:MaxNameSize], ""))
	}
	return NewString(s)
}

func formatBpchar(mod Modifier) string { return fmt.Sprintf("character(%d)", mod-modifierOffset) }

func applyBpcharModifier(v Value, mod Modifier, explicit bool) (Value, error) {
	if mod == NoModifier {
		return v, nil
	}
	kept, err := cutToLength(v.Str(), mod, explicit, formatBpchar)
	return NewPadded(kept + strings.Repeat(" ", int(mod-modifierOffset)-utf8.RuneCountInString(kept))), err
}

func parseChar(_ *Env, text string) (Value, error) {
	if digits, escaped := strings.CutPrefix(text, `\`); escaped && len(digits) == 3 {
		if n, err := strconv.ParseUint(digits, 8, 16); err == nil {
			return NewInt(int64(byte(n))), nil
		}
	}
	if text == "" {
		return NewInt(0), nil
	}
	return NewInt(int64(text[0])), nil
}

func charText(v Value) string {
	switch n := v.Int(); {
	case n == 0:
		return ""
	case n >= utf8.RuneSelf:
		return fmt.Sprintf(`\%03o`, n)
	default:
		return string(rune(n))
	}
}
