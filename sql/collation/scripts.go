package collation

import (
	"bytes"
	"slices"

	"golang.org/x/text/collate"
)

// scriptStart is the character that sorts first in a script.
type scriptStart struct {
	name  string
	first string
}

// scriptStarts is in the root's order. A script reaches to the next entry, so those without a name only mark an end.
var scriptStarts = []scriptStart{
	{"digit", "0"}, {"latn", "a"}, {"grek", "α"}, {"", "ⲁ"}, {"cyrl", "а"}, {"", "ⰰ"}, {"geor", "ა"}, {"armn", "ա"},
	{"hebr", "א"}, {"", "𐤀"}, {"arab", "ء"}, {"", "ܐ"}, {"ethi", "ሀ"}, {"deva", "ॐ"}, {"beng", "অ"}, {"guru", "ੴ"},
	{"gujr", "ૐ"}, {"orya", "ଅ"}, {"taml", "ௐ"}, {"telu", "అ"}, {"knda", "ಅ"}, {"mlym", "അ"}, {"sinh", "අ"}, {"", "ꯀ"},
	{"thai", "ก"}, {"laoo", "ໞ"}, {"", "ꪀ"}, {"tibt", "ཀ"}, {"", "ᰀ"}, {"mymr", "က"}, {"", "𑄃"}, {"khmr", "ក"}, {"", "ᥐ"},
	{"hang", "ᄀ"}, {"kana", "ぁ"}, {"bopo", "ㄅ"}, {"", "ꀀ"},
}

// han is the script of all weights that are too large for the table's own.
const han = "hani"

func isScript(name string) bool {
	return name == han || name != "" && slices.ContainsFunc(scriptStarts, func(s scriptStart) bool { return s.name == name })
}

func areScripts(names []string) bool {
	for i, name := range names {
		if !isScript(name) || slices.Index(names, name) < i {
			return false
		}
	}
	return true
}

// leadingScripts returns those that come first in a language which is written in a script.
func leadingScripts(script string) []string {
	switch {
	case script == "hans" || script == "hant":
		return []string{han, "bopo"}
	case script == "jpan":
		return []string{"latn", "kana", han}
	case script == "kore":
		return []string{"hang", han}
	case script != "latn" && isScript(script):
		return []string{script}
	}
	return nil
}

// scriptRange gives a rank to the primary weights from start up to that of the next range.
type scriptRange struct {
	start []byte
	rank  byte
}

// reordering moves scripts, which the library cannot, by putting a rank before each primary weight of its keys.
type reordering []scriptRange

// newReordering takes a collator of primary strength.
func newReordering(letters *collate.Collator, leading []string) reordering {
	const symbols, firstScript = 1, 2
	rankOf := func(name string) byte {
		switch position := slices.Index(leading, name); {
		case position >= 0:
			return byte(firstScript + position)
		case name == "digit":
			return symbols
		}
		return byte(firstScript + len(leading))
	}
	ranges := reordering{{nil, symbols}}
	for _, script := range scriptStarts {
		key := letters.KeyFromString(&collate.Buffer{}, script.first)
		ranges = append(ranges, scriptRange{slices.Clone(key[:weightSize(key)]), rankOf(script.name)})
	}
	ranges = append(ranges, scriptRange{[]byte{longWeight}, rankOf(han)})
	slices.SortStableFunc(ranges, func(a, b scriptRange) int { return bytes.Compare(a.start, b.start) })
	return ranges
}

// longWeight is set in the first byte of a primary weight that takes three bytes, and not two.
const longWeight = 0x80

func weightSize(key []byte) int {
	if key[0]&longWeight != 0 {
		return 3
	}
	return 2
}

// appendKey appends one of the library's keys, with the ranks.
func (r reordering) appendKey(dst, key []byte) []byte {
	for len(key) > 0 && !bytes.HasPrefix(key, endOfLevel) {
		weight := key[:weightSize(key)]
		position, isStart := slices.BinarySearchFunc(r, weight, func(s scriptRange, w []byte) int { return bytes.Compare(s.start, w) })
		if !isStart {
			position--
		}
		dst = append(append(dst, r[position].rank), weight...)
		key = key[len(weight):]
	}
	return append(dst, key...)
}
