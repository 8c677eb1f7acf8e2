package datetime

import (
	"slices"
	"strings"
	"unicode/utf8"
)

// element is a keyword of a to_char template, or one character to be taken as it is.
type element struct {
	// keyword is in upper case, and empty for a character.
	keyword string
	// written is the keyword or the character as the template has it.
	written string
	// fill is set by FM, which does without padding.
	fill bool
	// ordinal is TH or th, or empty.
	ordinal string
}

// keywords has each before any that it starts with.
var keywords = strings.Fields(`A.D. A.M. AD AM B.C. BC CC DAY DDD DD DY D FF1 FF2 FF3 FF4 FF5 FF6 FX HH24 HH12 HH IDDD ID IW IYYY IYY IY I J
	MI MM MONTH MON MS OF P.M. PM Q RM SSSSS SSSS SS TZH TZM TZ US WW W Y,YYY YYYY YYY YY Y`)

// spells reports whether text starts with a keyword: in upper case, in lower case or, for a name, capitalised.
func spells(text, keyword string) bool {
	written := text[:min(len(text), len(keyword))]
	return written == keyword || written == strings.ToLower(keyword) || isName(keyword) && written == capitalized(keyword)
}

// isName reports whether a keyword stands for the name of a day or a month.
func isName(keyword string) bool {
	return keyword == "DAY" || keyword == "DY" || keyword == "MON" || keyword == "MONTH"
}

func capitalized(word string) string { return strings.ToUpper(word[:1]) + strings.ToLower(word[1:]) }

// cutEither removes a modifier that is in upper or in lower case.
func cutEither(text, modifier string) (found, rest string) {
	if spells(text, modifier) {
		return text[:len(modifier)], text[len(modifier):]
	}
	return "", text
}

func parseTemplate(template string) (elements []element) {
	for quoted := false; template != ""; {
		if !quoted {
			var e element
			fill, rest := cutEither(template, "FM")
			var translate string
			if fill == "" {
				translate, rest = cutEither(template, "TM")
			}
			if i := slices.IndexFunc(keywords, func(keyword string) bool { return spells(rest, keyword) }); i >= 0 {
				e = element{keyword: keywords[i], written: rest[:len(keywords[i])], fill: fill != ""}
				e.fill = e.fill || translate != "" && isName(e.keyword) // a translated name is not padded
				e.ordinal, template = cutEither(rest[len(e.written):], "TH")
				if e.ordinal == "" {
					template = strings.TrimPrefix(template, "SP")
				}
				elements = append(elements, e)
				continue
			}
			if template = rest; template == "" {
				break
			}
		}
		if template[0] == '"' {
			quoted = !quoted
			template = template[1:]
			continue
		}
		if len(template) > 1 && template[0] == '\\' && (quoted || template[1] == '"') {
			template = template[1:]
		}
		_, width := utf8.DecodeRuneInString(template)
		elements = append(elements, element{written: template[:width]})
		template = template[width:]
	}
	return elements
}

var romanMonths = strings.Fields("I II III IV V VI VII VIII IX X XI XII")

// OrdinalSuffix returns ST, ND, RD or TH for a number's digits, in the case of modifier.
func OrdinalSuffix(digits, modifier string) string {
	suffix := "TH"
	if last := strings.IndexByte("123", digits[len(digits)-1]); last >= 0 && (len(digits) == 1 || digits[len(digits)-2] != '1') {
		suffix = [...]string{"ST", "ND", "RD"}[last]
	}
	return inCaseOf(modifier, suffix)
}

// inCaseOf writes a word in upper case, lower case or capitalised, as a keyword was.
func inCaseOf(written, word string) string {
	switch written {
	case strings.ToUpper(written):
		return strings.ToUpper(word)
	case strings.ToLower(written):
		return strings.ToLower(word)
	}
	return capitalized(word)
}
