package functions

import (
	"math"
	"strings"

	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
)

// addTextCutFunctions adds the functions that return a part of a string.
func addTextCutFunctions(r *Registry) {
	text, integer := types.Text, types.Int4
	r.AddAs(pure("substr", takes(text, integer), text, substringOf(types.SplitAtCharacter)), "substring")
	r.AddAs(pure("substr", takes(text, integer, integer), text, substringOf(types.SplitAtCharacter)), "substring")
	r.Add(
		pure("left", takes(text, integer), text, leftPart),
		pure("right", takes(text, integer), text, rightPart),
		collatedFor(forSearch, pure("split_part", takes(text, text, integer), text, splitPart)),
	)
	for t, split := range map[*types.Type]splitter{text: types.SplitAtCharacter, types.Bytea: splitAtByte} {
		r.Add(
			pure("overlay", takes(t, t, integer), t, overlayOf(t, split)),
			pure("overlay", takes(t, t, integer, integer), t, overlayOf(t, split)),
		)
	}
	for name, trim := range map[string]func(string, func(rune) bool) string{
		"btrim": strings.TrimFunc, "ltrim": strings.TrimLeftFunc, "rtrim": strings.TrimRightFunc,
	} {
		r.Add(
			pure(name, takes(text), text, rewriting(func(s string) string { return trim(s, isAmong(" ")) })),
			pure(name, takes(text, text), text, func(_ *Context, args []types.Value) (types.Value, error) {
				return partOf(args[0], trim(args[0].Str(), isAmong(args[1].Str()))), nil
			}),
		)
	}
}

// isAmong returns a test whose cost does not grow with the number of characters.
func isAmong(characters string) func(rune) bool {
	const few = 64
	if len(characters) <= few {
		return func(r rune) bool { return strings.ContainsRune(characters, r) }
	}
	set := map[rune]bool{}
	for _, r := range characters {
		set[r] = true
	}
	return func(r rune) bool { return set[r] }
}

// partOf copies a small part, which would otherwise keep all of whole in memory
// while its Footprint told of the part alone.
func partOf(whole types.Value, part string) types.Value {
	const toleratedWaste = 64
	if len(whole.Str()) > 2*len(part)+toleratedWaste {
		part = strings.Clone(part)
	}
	return types.NewString(part)
}

// splitter divides a string after n of its characters or bytes, or at its nearer end.
type splitter func(s string, n int64) (before, after string)

var errNegativeLength = sqlerr.New(sqlerr.SubstringError, "negative substring length not allowed")

func substringOf(split splitter) Scalar {
	return func(_ *Context, args []types.Value) (types.Value, error) {
		skipped := args[1].Int() - 1
		_, part := split(args[0].Str(), skipped)
		if len(args) == 3 {
			if args[2].Int() < 0 {
				return types.Null, errNegativeLength
			}
			part, _ = split(part, args[2].Int()+min(skipped, 0))
		}
		return partOf(args[0], part), nil
	}
}

func overlayOf(t *types.Type, split splitter) Scalar {
	return func(_ *Context, args []types.Value) (types.Value, error) {
		s := args[0].Str()
		inserted := args[1].Str()
		start := args[2].Int()
		replaced := int64(len(inserted))
		if len(args) == 4 {
			replaced = args[3].Int()
		} else if t == types.Text {
			replaced = characterCount(inserted)
		}
		switch {
		case start <= 0:
			return types.Null, errNegativeLength
		case start+replaced > math.MaxInt32:
			return types.Null, integerOutOfRange(types.Int4)
		}
		before, _ := split(s, start-1)
		_, after := split(s, start-1+replaced)
		return sized(before + inserted + after)
	}
}

func leftPart(_ *Context, args []types.Value) (types.Value, error) {
	s, n := args[0].Str(), args[1].Int()
	if n < 0 {
		n += characterCount(s)
	}
	part, _ := types.SplitAtCharacter(s, n)
	return partOf(args[0], part), nil
}

func rightPart(_ *Context, args []types.Value) (types.Value, error) {
	s, skipped := args[0].Str(), -args[1].Int()
	if skipped <= 0 {
		skipped += characterCount(s)
	}
	_, part := types.SplitAtCharacter(s, skipped)
	return partOf(args[0], part), nil
}

func splitPart(_ *Context, args []types.Value) (types.Value, error) {
	s := args[0].Str()
	separator := args[1].Str()
	position := args[2].Int()
	switch {
	case position == 0:
		return types.Null, sqlerr.New(sqlerr.InvalidParameterValue, "field position must not be zero")
	case separator == "" && (position == 1 || position == -1):
		return args[0], nil
	case separator == "":
		return types.NewString(""), nil
	case position < 0:
		position += int64(strings.Count(s, separator)) + 2
	}
	for field := range strings.SplitSeq(s, separator) {
		position--
		if position == 0 {
			return partOf(args[0], field), nil
		}
	}
	return types.NewString(""), nil
}
