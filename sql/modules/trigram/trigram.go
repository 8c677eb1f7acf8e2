package trigram

import (
	"fmt"
	"hash/crc32"
	"iter"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/eddydb/eddy/sql/ctype"
)

// Trigram is three characters or, if they take more bytes, a part of their checksum. Indexes store it.
type Trigram [3]byte

func newTrigram(characters string) Trigram {
	if len(characters) == len(Trigram{}) {
		return Trigram{characters[0], characters[1], characters[2]}
	}
	sum := ^uint32(0)
	for _, b := range []byte(characters) { // PostgreSQL shifts this way, which is not that of its table
		sum = crc32.IEEETable[byte(sum>>24)^b] ^ sum<<8
	}
	sum = ^sum
	return Trigram{byte(sum), byte(sum >> 8), byte(sum >> 16)}
}

// rank orders trigrams by their signed bytes, as show_trgm lists them.
func (t Trigram) rank() int { return int(t[0]^0x80)<<16 | int(t[1]^0x80)<<8 | int(t[2]^0x80) }

func compare(a, b Trigram) int { return a.rank() - b.rank() }

func (t Trigram) String() string {
	isShown := func(b byte) bool { return b == ' ' || b < utf8.RuneSelf && ctype.Unicode.IsAlnum(rune(b)) }
	if isShown(t[0]) && isShown(t[1]) && isShown(t[2]) {
		return string(t[:])
	}
	return fmt.Sprintf("0x%x", t[:])
}

// wordStart and wordEnd are put around each word.
const wordStart, wordEnd = "  ", " "

func words(text string) iter.Seq[string] {
	return strings.FieldsFuncSeq(text, func(r rune) bool { return !ctype.Unicode.IsAlnum(r) })
}

// appendTrigrams appends one for each character from the third on.
func appendTrigrams(dst []Trigram, text string) []Trigram {
	text = ctype.Unicode.Lower(text)
	beforeLast, last := -1, -1
	for start, character := range text {
		if beforeLast >= 0 {
			dst = append(dst, newTrigram(text[beforeLast:start+utf8.RuneLen(character)]))
		}
		beforeLast, last = last, start
	}
	return dst
}

func distinct(list []Trigram) []Trigram {
	slices.SortFunc(list, compare)
	return slices.Compact(list)
}

// Of returns the distinct trigrams of a text, in order.
func Of(text string) []Trigram {
	list := make([]Trigram, 0, len(text)+1)
	for word := range words(text) {
		list = appendTrigrams(list, wordStart+word+wordEnd)
	}
	return distinct(list)
}

// OfPattern returns distinct trigrams that every text has which matches a pattern of LIKE or ILIKE.
func OfPattern(pattern string) (list []Trigram) {
	part := []rune(wordStart) // of a word, with its padding where that is certain
	escaped := false
	for _, character := range pattern {
		switch {
		case !escaped && character == '\\':
			escaped = true
			continue
		case !escaped && (character == '%' || character == '_'):
			list = appendPart(list, string(part))
			part = nil
		case ctype.Unicode.IsAlnum(character):
			part = append(part, character)
		default:
			list = appendPart(list, string(part)+wordEnd)
			part = []rune(wordStart)
		}
		escaped = false
	}
	return distinct(appendPart(list, string(part)+wordEnd))
}

func appendPart(dst []Trigram, part string) []Trigram {
	if strings.TrimSpace(part) == "" {
		return dst
	}
	return appendTrigrams(dst, part)
}
