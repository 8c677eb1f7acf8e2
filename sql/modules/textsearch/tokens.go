package textsearch

import (
	"iter"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/eddydb/eddy/sql/modules/typed"
)

// tokenKind has the numbers of PostgreSQL's parser.
type tokenKind int

const (
	asciiWord tokenKind = iota + 1
	word
	numberedWord
	email
	url
	host
	scientific
	version
	numberedPart
	part
	asciiPart
	blank
	tag
	protocol
	numberedCompound
	asciiCompound
	compound
	urlPath
	file
	decimalNumber
	signedNumber
	unsignedNumber
	entity
)

// tokenNames has each kind's alias and description.
var tokenNames = [...][2]string{
	asciiWord: {"asciiword", "Word, all ASCII"}, word: {"word", "Word, all letters"}, numberedWord: {"numword", "Word, letters and digits"},
	email: {"email", "Email address"}, url: {"url", "URL"}, host: {"host", "Host"}, scientific: {"sfloat", "Scientific notation"},
	version: {"version", "Version number"}, numberedPart: {"hword_numpart", "Hyphenated word part, letters and digits"},
	part: {"hword_part", "Hyphenated word part, all letters"}, asciiPart: {"hword_asciipart", "Hyphenated word part, all ASCII"},
	blank: {"blank", "Space symbols"}, tag: {"tag", "XML tag"}, protocol: {"protocol", "Protocol head"},
	numberedCompound: {"numhword", "Hyphenated word, letters and digits"}, asciiCompound: {"asciihword", "Hyphenated word, all ASCII"},
	compound: {"hword", "Hyphenated word, all letters"}, urlPath: {"url_path", "URL path"}, file: {"file", "File or path name"},
	decimalNumber: {"float", "Decimal notation"}, signedNumber: {"int", "Signed integer"}, unsignedNumber: {"uint", "Unsigned integer"},
	entity: {"entity", "XML entity"},
}

// isWhole reports whether the parts of such a token follow it as tokens of their own.
func (k tokenKind) isWhole() bool {
	return k == url || k == numberedCompound || k == asciiCompound || k == compound
}

func (k tokenKind) isIndexed() bool { return k != blank && k != tag && k != protocol && k != entity }

func (k tokenKind) isStemmed() bool {
	return slices.Contains([]tokenKind{asciiWord, word, part, asciiPart, asciiCompound, compound}, k)
}

type token struct {
	kind tokenKind
	text string
}

// pattern finds one kind of token. Its first group is the token, and what follows must be there too.
type pattern struct {
	kind tokenKind
	*regexp.Regexp
}

const (
	hostName  = `[a-zA-Z\d]+(?:[-_.][a-zA-Z\d]+)*\.[a-zA-Z]{2,}(?::\d+)?`
	afterHost = `(?:$|[^\da-zA-Z])`
	fileName  = `[a-zA-Z\d_][-\w]*`
	wordPart  = `\d*[\pL][\pL\pM\d]*`
)

func newPattern(kind tokenKind, token, after string) pattern {
	return pattern{kind, regexp.MustCompile(`^(` + token + `)` + after)}
}

// The patterns that are tried, in order, where a token starts with a digit, with a letter, or with anything else.
var (
	numberPatterns = []pattern{
		newPattern(version, `\d+\.\d+(?:\.\d+)+`, ``),
		newPattern(scientific, `[-+]?\d+(?:\.\d+)?[eE][-+]?\d+`, ``),
	}
	namePatterns = []pattern{
		newPattern(email, `[a-zA-Z\d]+(?:[-_.][a-zA-Z\d]+)*@`+hostName, afterHost),
		newPattern(url, hostName+`/[!#-;=?-\[\]_a-z~]+`, ``),
		newPattern(host, hostName, afterHost),
	}
	afterDigit = slices.Concat(numberPatterns, namePatterns, []pattern{
		newPattern(decimalNumber, `\d+\.\d+`, ``),
		newPattern(file, `\d+(?:[a-zA-Z][a-zA-Z\d]*[./]|/)`+fileName+`(?:[./]`+fileName+`)*`, ``),
		newPattern(compound, `\d+\pL[\pL\pM\d]*(?:-`+wordPart+`)+`, ``),
	})
	afterLetter = slices.Concat(namePatterns, []pattern{
		newPattern(protocol, `[a-zA-Z]+://`, ``),
		newPattern(file, `[a-zA-Z][a-zA-Z\d]*(?:[./]`+fileName+`)+`, ``),
		newPattern(compound, wordPart+`(?:-`+wordPart+`)+`, ``),
	})
	afterSymbol = []pattern{
		numberPatterns[1],
		newPattern(decimalNumber, `[-+]\d+\.\d+`, `(?:$|[^.\d]|\.$|\.\D)`),
		newPattern(signedNumber, `[-+]\d+`, `(?:$|[^.\d]|\.$|\.\D)`),
		newPattern(entity, `&(?:[a-zA-Z:_][-\w:.]*|#\d+|#[xX][[:xdigit:]]+);`, ``),
		newPattern(tag, `<(?:!--(?s:.*?)--|(?:/?[a-zA-Z:_][-\pL\d:_.]*|![dD]\w*|\?x\w*)`+
			`(?:\s(?:"[^"]*"|'[^']*'|[-\w\s#=/:.&?%~])*|/)?)>`, ``),
		newPattern(file, `~?(?:(?:/\.{1,2})*/\.?`+fileName+`(?:\.`+fileName+`)*)+`, ``),
	}
)

// lookahead bounds the text in which a pattern is tried, so that the time is linear. A longer word would be left out anyway.
const lookahead = 2 * MaxLexemeBytes

func firstOf(patterns []pattern, text string) (token, bool) {
	for _, p := range patterns {
		if found := p.FindStringSubmatch(text[:min(len(text), lookahead)]); found != nil {
			return token{p.kind, found[1]}, true
		}
	}
	return token{}, false
}

func isDigit(r rune) bool        { return '0' <= r && r <= '9' }
func isAlphanumeric(r rune) bool { return unicode.IsLetter(r) || isDigit(r) }

// kindOfWord returns one of three kinds: for ASCII letters, for any letters, and for letters with digits.
func kindOfWord(text string, ascii, letters, numbered tokenKind) tokenKind {
	switch {
	case strings.ContainsFunc(text, isDigit):
		return numbered
	case strings.ContainsFunc(text, func(r rune) bool { return r >= utf8.RuneSelf }):
		return letters
	}
	return ascii
}

func lengthOf(text string, within func(rune) bool) int {
	return len(text) - len(strings.TrimLeftFunc(text, within))
}

func firstToken(text string) token {
	first, size := utf8.DecodeRuneInString(text)
	if !isAlphanumeric(first) {
		if strings.ContainsRune("-+&</~", first) {
			if t, ok := firstOf(afterSymbol, text); ok {
				return t
			}
		}
		size += lengthOf(text[size:], func(r rune) bool { return !isAlphanumeric(r) && !strings.ContainsRune("-+&</", r) })
		return token{blank, text[:size]}
	}
	size = lengthOf(text, func(r rune) bool { return isAlphanumeric(r) || unicode.IsMark(r) })
	patterns := afterLetter
	if isDigit(first) {
		patterns = afterDigit
	}
	goesOn := size+1 < len(text) && strings.IndexByte("-+_.@/:", text[size]) >= 0 && !typed.IsBlank(text[size+1])
	if goesOn || isDigit(first) && strings.ContainsAny(text[:size], "eE") {
		if t, ok := firstOf(patterns, text); ok {
			return t
		}
	}
	if lengthOf(text, isDigit) == size {
		return token{unsignedNumber, text[:size]}
	}
	return token{kindOfWord(text[:size], asciiWord, word, numberedWord), text[:size]}
}

// tokens yields those of a document. Apart from any that isWhole, they add up to its text.
func tokens(text string) iter.Seq[token] {
	return func(yield func(token) bool) {
		for text != "" {
			t := firstToken(text)
			text = text[len(t.text):]
			script := scriptAfter(t, text)
			text = text[len(script):]
			if t.kind == compound {
				t.kind = kindOfWord(t.text, asciiCompound, compound, numberedCompound)
			}
			if !yield(t) || t.kind.isWhole() && !t.yieldParts(yield) || script != "" && !yield(token{blank, script}) {
				return
			}
		}
	}
}

func (t token) yieldParts(yield func(token) bool) bool {
	if t.kind == url {
		slash := strings.IndexByte(t.text, '/')
		return yield(token{host, t.text[:slash]}) && yield(token{urlPath, t.text[slash:]})
	}
	for i, text := range strings.Split(t.text, "-") {
		if i > 0 && !yield(token{blank, "-"}) || !yield(token{kindOfWord(text, asciiPart, part, numberedPart), text}) {
			return false
		}
	}
	return true
}

var opensScript, closesScript = regexp.MustCompile(`(?i)^<(?:script|style)\b`), regexp.MustCompile(`(?i)</(?:script|style)\b`)

// scriptAfter returns the text that follows a token and is no prose, as that opens a script or a style.
func scriptAfter(t token, text string) string {
	if t.kind != tag || !opensScript.MatchString(t.text) {
		return ""
	}
	if end := closesScript.FindStringIndex(text); end != nil {
		return text[:end[0]]
	}
	return text
}
