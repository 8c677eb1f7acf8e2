package types

import (
	"fmt"
	"math/bits"
	"strings"
	"unicode/utf8"

	"github.com/eddydb/eddy/sql/sqlerr"
)

// The string types.
var (
	Text = defineString(Type{
		OID: 25, ArrayOID: 1009, Name: "text", Size: -1, RoutinePrefix: "text",
		Category: CategoryString, Preferred: true, Ordered: true,
		OtherClasses: []string{"text_pattern_ops", "varchar_ops", "varchar_pattern_ops"},
	})
	Varchar = defineString(Type{
		OID: 1043, ArrayOID: 1015, Name: "varchar", SQLName: "character varying", Size: -1, RoutinePrefix: "varchar",
		Category: CategoryString, Ordered: true, OperatorClass: Text.OperatorClass, OtherClasses: Text.OtherClasses,
		Modifiers: &Modifiers{Pack: lengthPacker("varchar"), Format: formatVarchar, Apply: applyVarcharModifier},
	})
	// RefCursor is the name of a cursor.
	RefCursor = defineString(Type{OID: 1790, ArrayOID: 2201, Name: "refcursor", Size: -1, RoutinePrefix: "text"})
)

const maxVarcharLength = 10 << 20

// defineString completes a type whose every form is the string that it holds.
func defineString(t Type) *Type {
	t.Parse = func(_ *Env, text string) (Value, error) { return NewString(text), nil }
	t.AppendText = appendVerbatim
	t.DecodeBinary = decodeString
	t.AppendBinary = appendBytes
	t.AppendJSON = appendQuoted
	return Define(t)
}

func appendVerbatim(_ *Env, dst []byte, v Value) []byte { return append(dst, v.Str()...) }

func appendBytes(dst []byte, v Value) []byte { return append(dst, v.Str()...) }

func appendQuoted(_ *Env, dst []byte, v Value) []byte { return AppendJSONString(dst, v.Str()) }

func decodeString(data []byte) (Value, error) {
	s := string(data)
	return NewString(s), CheckText(s)
}

// CheckText refuses a string that is not UTF-8 or that contains NUL.
func CheckText(s string) error {
	if utf8.ValidString(s) && strings.IndexByte(s, 0) < 0 {
		return nil
	}
	for {
		r, size := utf8.DecodeRuneInString(s)
		if r == 0 || r == utf8.RuneError && size == 1 {
			break
		}
		s = s[size:]
	}
	announced := bits.LeadingZeros8(^s[0])
	if announced == 0 || announced > utf8.UTFMax {
		announced = 1
	}
	return sqlerr.New(sqlerr.CharacterNotInRepertoire,
		`invalid byte sequence for encoding "UTF8": % #x`, s[:min(announced, len(s))])
}

// SplitAtCharacter divides s after n characters, or at its nearer end if it has
// no such place.
func SplitAtCharacter(s string, n int64) (before, after string) {
	if n < int64(len(s)) {
		for i := range s {
			if n <= 0 {
				return s[:i], s[i:]
			}
			n--
		}
	}
	return s, ""
}

func lengthPacker(typeName string) func([]int32) (Modifier, error) {
	return func(args []int32) (Modifier, error) {
		switch {
		case len(args) != 1:
			return NoModifier, sqlerr.New(sqlerr.InvalidParameterValue, "invalid type modifier")
		case args[0] < 1:
			return NoModifier, sqlerr.New(sqlerr.InvalidParameterValue, "length for type %s must be at least 1", typeName)
		case args[0] > maxVarcharLength:
			return NoModifier, sqlerr.New(sqlerr.InvalidParameterValue, "length for type %s cannot exceed %d", typeName, maxVarcharLength)
		}
		return Modifier(args[0] + modifierOffset), nil
	}
}

func formatVarchar(mod Modifier) string {
	return fmt.Sprintf("character varying(%d)", mod-modifierOffset)
}

func applyVarcharModifier(v Value, mod Modifier, explicit bool) (Value, error) {
	if mod == NoModifier {
		return v, nil
	}
	kept, err := cutToLength(v.Str(), mod, explicit, formatVarchar)
	return NewString(kept), err
}

// cutToLength always lets trailing spaces be cut, as the standard says.
func cutToLength(s string, mod Modifier, explicit bool, format func(Modifier) string) (string, error) {
	kept, excess := SplitAtCharacter(s, int64(mod-modifierOffset))
	if !explicit && strings.Trim(excess, " ") != "" {
		return kept, sqlerr.New(sqlerr.StringDataRightTruncation, "value too long for type %s", format(mod))
	}
	return kept, nil
}
