package regex

import (
	"slices"
	"sync"
	"unicode"
	"unicode/utf8"

	"github.com/eddydb/eddy/sql/ctype"
)

// characterSet is a set of code points.
type characterSet struct {
	ascii [2]uint64
	// A character beyond ASCII is in the set if it is in one of wide or passes one of wideTests
	// or, if wideNegated, if it is not.
	wide        [][2]rune
	wideTests   []func(rune) bool
	wideNegated bool
}

func (s *characterSet) has(r rune) bool {
	if r < utf8.RuneSelf {
		return s.ascii[r>>6&1]>>(r&63)&1 != 0
	}
	return s.listsWide(r) != s.wideNegated
}

func (s *characterSet) listsWide(r rune) bool {
	for _, span := range s.wide {
		if span[0] <= r && r <= span[1] {
			return true
		}
	}
	for _, test := range s.wideTests {
		if test(r) {
			return true
		}
	}
	return false
}

func (s *characterSet) mayHaveWide() bool {
	return s.wideNegated || s.wide != nil || s.wideTests != nil
}

func (s *characterSet) add(low, high rune) {
	for r := low; r <= min(high, unicode.MaxASCII); r++ {
		s.ascii[r>>6] |= 1 << (r & 63)
	}
	if high > unicode.MaxASCII {
		s.wide = append(s.wide, [2]rune{low, high})
	}
}

// addSet adds a set that is not negated.
func (s *characterSet) addSet(other *characterSet) {
	s.ascii[0] |= other.ascii[0]
	s.ascii[1] |= other.ascii[1]
	s.wide = append(s.wide, other.wide...)
	s.wideTests = append(s.wideTests, other.wideTests...)
}

// addOtherCases adds the lower and upper case of each character from low to high.
func (s *characterSet) addOtherCases(locale ctype.Locale, low, high rune) {
	for r := max(low, 'A'); r <= min(high, 'z'); r++ {
		s.addBothCases(locale, r)
	}
	if locale == ctype.ASCII || high <= unicode.MaxASCII {
		return
	}
	// A range can hold thousands of letters, so they are not listed.
	isOtherCase := func(r rune) bool {
		return slices.ContainsFunc(caseSources()[r], func(source rune) bool { return low <= source && source <= high })
	}
	for r := 'A'; r <= 'z'; r++ {
		if isOtherCase(r) { // as k is of the Kelvin sign
			s.add(r, r)
		}
	}
	s.wideTests = append(s.wideTests, isOtherCase)
}

func (s *characterSet) addBothCases(locale ctype.Locale, r rune) {
	lower, upper := locale.ToLower(r), locale.ToUpper(r)
	s.add(lower, lower)
	if upper != lower {
		s.add(upper, upper)
	}
}

// caseSources lists, for a character, those of which it is the lower or the upper case.
var caseSources = sync.OnceValue(func() map[rune][]rune {
	sources := map[rune][]rune{}
	for _, cased := range unicode.CaseRanges {
		for r := rune(cased.Lo); r <= rune(cased.Hi); r++ {
			for _, mapped := range []rune{unicode.ToLower(r), unicode.ToUpper(r)} {
				sources[mapped] = append(sources[mapped], r)
			}
		}
	}
	return sources
})

// setOf returns the ranges between each pair of characters.
func setOf(pairs string) *characterSet {
	set, ends := new(characterSet), []rune(pairs)
	for i := 0; i < len(ends); i += 2 {
		set.add(ends[i], ends[i+1])
	}
	return set
}

// setWhere returns the characters that pass a test.
func setWhere(test func(rune) bool) *characterSet {
	set := &characterSet{wideTests: []func(rune) bool{test}}
	for r := range rune(utf8.RuneSelf) {
		if test(r) {
			set.add(r, r)
		}
	}
	return set
}

// These are the same in every locale.
var (
	asciiLetters = setOf("AZaz")
	digits       = setOf("09")
	octalDigits  = setOf("07")
	hexDigits    = setOf("09AFaf")
)

// classes are a locale's sets, by their names in brackets and by the letters of their escapes.
type classes struct {
	named   map[string]*characterSet
	escapes map[rune]*characterSet
}

var unicodeClasses, asciiClasses = classesOf(ctype.Unicode), classesOf(ctype.ASCII)

func classesIn(locale ctype.Locale) classes {
	if locale == ctype.ASCII {
		return asciiClasses
	}
	return unicodeClasses
}

func classesOf(locale ctype.Locale) classes {
	return classes{
		named: map[string]*characterSet{
			"alnum":  setWhere(locale.IsAlnum),
			"alpha":  setWhere(locale.IsAlpha),
			"ascii":  setOf("\x00\x7f"),
			"blank":  setOf("\t\t  "),
			"cntrl":  setOf("\x00\x1f\x7f\u009f"),
			"digit":  digits,
			"graph":  setWhere(locale.IsGraph),
			"lower":  setWhere(locale.IsLower),
			"print":  setWhere(locale.IsPrint),
			"punct":  setWhere(locale.IsPunct),
			"space":  setWhere(locale.IsSpace),
			"upper":  setWhere(locale.IsUpper),
			"word":   setWhere(locale.IsWord),
			"xdigit": hexDigits,
		},
		escapes: map[rune]*characterSet{
			'd': digits,
			's': setWhere(locale.IsSpace),
			'w': setWhere(locale.IsWord),
			'D': setWhere(func(r rune) bool { return !digits.has(r) }),
			'S': setWhere(func(r rune) bool { return !locale.IsSpace(r) }),
			'W': setWhere(func(r rune) bool { return !locale.IsWord(r) }),
		},
	}
}
