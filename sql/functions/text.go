package functions

import (
	"math"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
)

func addTextFunctions(r *Registry) {
	text, integer := types.Text, types.Int4
	one, two := takes(text), takes(text, text)
	r.AddAs(pure("length", one, integer, measuring(utf8.RuneCountInString)), "char_length", "character_length", "textlen")
	r.AddAs(collatedFor(forSearch, pure("strpos", two, integer, positionInText)), "position")
	r.AddAs(collatedFor(forSearch, pure("starts_with", two, types.Bool, func(_ *Context, args []types.Value) (types.Value, error) {
		return types.NewBool(strings.HasPrefix(args[0].Str(), args[1].Str())), nil
	})), "^@")
	r.Add(
		pure("octet_length", one, integer, measuring(byteCount)),
		pure("bit_length", one, integer, bitLength),
		pure("ascii", one, integer, measuring(firstCodePoint)),
		pure("chr", takes(integer), text, characterOfCode),
		pure("reverse", one, text, rewriting(func(s string) string {
			characters := []rune(s)
			slices.Reverse(characters)
			return string(characters)
		})),
		pure("md5", one, text, rewriting(md5InHex)),
	)
}

func measuring(measure func(string) int) Scalar {
	return func(_ *Context, args []types.Value) (types.Value, error) {
		return types.NewInt(int64(measure(args[0].Str()))), nil
	}
}

func rewriting(rewrite func(string) string) Scalar {
	return func(_ *Context, args []types.Value) (types.Value, error) {
		return types.NewString(rewrite(args[0].Str())), nil
	}
}

func bitLength(_ *Context, args []types.Value) (types.Value, error) {
	bits := 8 * int64(len(args[0].Str()))
	if bits > math.MaxInt32 {
		return types.Null, integerOutOfRange(types.Int4)
	}
	return types.NewInt(bits), nil
}

func characterCount(s string) int64 { return int64(utf8.RuneCountInString(s)) }

func positionInText(_ *Context, args []types.Value) (types.Value, error) {
	before, _, found := strings.Cut(args[0].Str(), args[1].Str())
	if !found {
		return types.NewInt(0), nil
	}
	return types.NewInt(characterCount(before) + 1), nil
}

func firstCodePoint(s string) int {
	for _, r := range s {
		return int(r)
	}
	return 0
}

func characterOfCode(_ *Context, args []types.Value) (types.Value, error) {
	switch code := rune(args[0].Int()); {
	case code < 0:
		return types.Null, sqlerr.New(sqlerr.InvalidParameterValue, "character number must be positive")
	case code == 0:
		return types.Null, sqlerr.New(sqlerr.ProgramLimitExceeded, "null character not permitted")
	case code > utf8.MaxRune:
		return types.Null, sqlerr.New(sqlerr.ProgramLimitExceeded, "requested character too large for encoding: %d", code)
	case !utf8.ValidRune(code):
		return types.Null, sqlerr.New(sqlerr.ProgramLimitExceeded, "requested character not valid for encoding: %d", code)
	default:
		return types.NewString(string(code)), nil
	}
}
