package ctype

import (
	"strings"
	"unicode"

	"golang.org/x/text/cases"
	"golang.org/x/text/language"
)

// Locale says which characters have a class and a case.
type Locale uint8

// The locales. Their numbers are part of the data format.
const (
	// Unicode is C.UTF-8.
	Unicode Locale = iota
	// ASCII is C, in which no other character is a letter, a space or punctuation.
	ASCII
	// Turkish is Unicode with a dotted and a dotless i in each case.
	Turkish
	// ICU and the three after it have Unicode's classes, and the case mappings of icuLanguages.
	ICU
	ICUTurkish
	ICULithuanian
	ICUGreek
)

// icuLanguages gives the locales that map the case of whole strings, so that ß becomes SS, the language whose rules they follow.
var icuLanguages = map[Locale]language.Tag{
	ICU: language.Und, ICUTurkish: language.Turkish, ICULithuanian: language.Lithuanian, ICUGreek: language.Greek,
}

func (l Locale) knows(r rune) bool { return l != ASCII || r <= unicode.MaxASCII }

// ToLower returns the lower case of r, or r.
func (l Locale) ToLower(r rune) rune {
	if !l.knows(r) {
		return r
	}
	if l == Turkish {
		return unicode.TurkishCase.ToLower(r)
	}
	return unicode.ToLower(r)
}

// ToUpper returns the upper case of r, or r.
func (l Locale) ToUpper(r rune) rune {
	if !l.knows(r) {
		return r
	}
	if l == Turkish {
		return unicode.TurkishCase.ToUpper(r)
	}
	return unicode.ToUpper(r)
}

// Lower returns s in lower case.
func (l Locale) Lower(s string) string {
	if l == Unicode {
		return strings.ToLower(s)
	}
	if l >= ICU {
		return cases.Lower(icuLanguages[l]).String(s)
	}
	return strings.Map(l.ToLower, s)
}

// Upper returns s in upper case.
func (l Locale) Upper(s string) string {
	if l == Unicode {
		return strings.ToUpper(s)
	}
	if l >= ICU {
		return cases.Upper(icuLanguages[l]).String(s)
	}
	return strings.Map(l.ToUpper, s)
}

// Initcap puts the first character of each run of letters and digits in upper case, and the rest in lower.
func (l Locale) Initcap(s string) string {
	if l >= ICU {
		return cases.Title(icuLanguages[l]).String(s)
	}
	inWord := false
	return strings.Map(func(r rune) rune {
		if inWord {
			r = l.ToLower(r)
		} else {
			r = l.ToUpper(r)
		}
		inWord = l.IsAlnum(r)
		return r
	}, s)
}

func isDigit(r rune) bool { return '0' <= r && r <= '9' }

// IsAlnum reports whether r is a letter or a digit.
func (l Locale) IsAlnum(r rune) bool {
	if r <= unicode.MaxASCII {
		return isDigit(r) || unicode.IsLetter(r)
	}
	return l != ASCII && unicode.In(r, unicode.L, unicode.Nl, unicode.Nd, unicode.Other_Alphabetic)
}

// IsAlpha reports whether r is a letter. POSIX allows no digits but 0 to 9, so those of other scripts count as letters.
func (l Locale) IsAlpha(r rune) bool { return l.IsAlnum(r) && !isDigit(r) }

// IsWord reports whether r is a letter, a digit or an underscore.
func (l Locale) IsWord(r rune) bool { return r == '_' || l.IsAlnum(r) }

// IsLower reports whether r is in lower case or has an upper case. A title-case digraph such as ǅ is in both cases.
func (l Locale) IsLower(r rune) bool {
	return l.knows(r) && (unicode.In(r, unicode.Ll, unicode.Other_Lowercase) || unicode.ToUpper(r) != r)
}

// IsUpper reports whether r is in upper case or has a lower case.
func (l Locale) IsUpper(r rune) bool {
	return l.knows(r) && (unicode.In(r, unicode.Lu, unicode.Other_Uppercase) || unicode.ToLower(r) != r)
}

// IsSpace reports whether r is white space. The no-break spaces and NEXT LINE are not.
func (l Locale) IsSpace(r rune) bool {
	return l.knows(r) && unicode.IsSpace(r) && !strings.ContainsRune("\u0085\u00a0\u2007\u202f", r)
}

// IsPrint reports whether r is an assigned character that neither is a control nor ends a line.
func (l Locale) IsPrint(r rune) bool {
	return l.knows(r) && (unicode.IsGraphic(r) || unicode.In(r, unicode.Cf, unicode.Co))
}

// IsGraph reports whether r is printable and not a space.
func (l Locale) IsGraph(r rune) bool { return l.IsPrint(r) && !l.IsSpace(r) }

// IsPunct reports whether r is printable, and not a space, a letter or a digit.
func (l Locale) IsPunct(r rune) bool { return l.IsGraph(r) && !l.IsAlnum(r) }
