package jsondoc

import (
	"encoding/json"
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf16"

	"github.com/eddydb/eddy/sql/sqlerr"
)

// The characters that JSON escapes by a letter, and those letters.
const specials, escapeLetters = "\"\\\b\f\n\r\t", `"\bfnrt`

// QuotedSize returns the bytes that AppendQuoted appends.
func QuotedSize(s string) int {
	size := len(s) + len(`""`)
	for i := range len(s) {
		switch c := s[i]; {
		case c >= ' ' && c != '"' && c != '\\':
		case strings.IndexByte(specials, c) >= 0:
			size++
		default:
			size += len("u0000")
		}
	}
	return size
}

// AppendQuoted quotes s as to_json does, escaping only what JSON requires.
func AppendQuoted(dst []byte, s string) []byte {
	dst = append(dst, '"')
	for i := range len(s) {
		if c := s[i]; c >= ' ' && c != '"' && c != '\\' {
			dst = append(dst, c)
		} else if at := strings.IndexByte(specials, c); at >= 0 {
			dst = append(dst, '\\', escapeLetters[at])
		} else {
			dst = fmt.Appendf(dst, `\u%04x`, c)
		}
	}
	return append(dst, '"')
}

// Unquoted returns the characters of a string that has passed CheckEscapes.
func (v Value) Unquoted() string { return unquoted(v.Text) }

func unquoted(text string) string {
	if strings.IndexByte(text, '\\') < 0 {
		return text[1 : len(text)-1]
	}
	var s string
	_ = json.Unmarshal([]byte(text), &s) // a Value is valid
	return s
}

// CheckEscapes refuses the escapes that JSON allows and text cannot hold.
func (v Value) CheckEscapes() error {
	const escapeSize = len(`\u0000`)
	codeAt := func(text string) rune {
		if !strings.HasPrefix(text, `\u`) {
			return unicode.ReplacementChar
		}
		code, _ := strconv.ParseUint(text[2:escapeSize], 16, 16)
		return rune(code)
	}
	for rest := v.Text; ; rest = rest[2:] {
		at := strings.IndexByte(rest, '\\')
		if at < 0 {
			return nil
		}
		rest = rest[at:]
		switch code := codeAt(rest); {
		case code == 0:
			return sqlerr.New(sqlerr.UntranslatableCharacter, "unsupported Unicode escape sequence").
				WithDetail(`\u0000 cannot be converted to text.`)
		case utf16.IsSurrogate(code):
			if rest = rest[escapeSize:]; utf16.DecodeRune(code, codeAt(rest)) == unicode.ReplacementChar {
				return invalidSyntax().WithDetail("Unicode surrogates must come in pairs.")
			}
		}
	}
}

// appendRequoted writes a string with only the escapes that it needs.
func appendRequoted(dst []byte, v Value) []byte {
	if strings.IndexByte(v.Text, '\\') < 0 {
		return append(dst, v.Text...)
	}
	return AppendQuoted(dst, v.Unquoted())
}
