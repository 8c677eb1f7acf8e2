package parser

import (
	"iter"
	"maps"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/eddydb/eddy/sql/sqlerr"
)

// keywords maps each keyword to its category. The scanner names its tokens
// after them, so scanning those names yields the grammar's own list.
var keywords = sync.OnceValue(func() map[string]pg.KeywordKind {
	var names strings.Builder
	for name := range pg.Token_value {
		names.WriteString(strings.ToLower(strings.TrimSuffix(name, "_P")) + " ")
	}
	scanned, err := pg.Scan(names.String())
	if err != nil {
		panic(err) // the input is fixed
	}
	kinds := make(map[string]pg.KeywordKind)
	for _, tok := range scanned.GetTokens() {
		kinds[names.String()[tok.GetStart():tok.GetEnd()]] = tok.GetKeywordKind()
	}
	return kinds
})

// Keywords yields each keyword in order, with the letter of its category in pg_get_keywords.
func Keywords() iter.Seq2[string, byte] {
	return func(yield func(string, byte) bool) {
		for _, word := range slices.Sorted(maps.Keys(keywords())) {
			if kind := keywords()[word]; kind != pg.KeywordKind_NO_KEYWORD && !yield(word, " UCTR"[kind]) {
				return
			}
		}
	}
}

// QuoteIdentifier quotes name only when needed, as quote_ident does.
func QuoteIdentifier(name string) string {
	plain := name != "" && charClasses[name[0]] != classDigit &&
		strings.Trim(name, "abcdefghijklmnopqrstuvwxyz_"+decimalDigits) == ""
	if plain && keywords()[name] <= pg.KeywordKind_UNRESERVED_KEYWORD {
		return name
	}
	return `"` + strings.ReplaceAll(name, `"`, `""`) + `"`
}

// QuoteLiteral writes text as a string constant, as quote_literal does.
func QuoteLiteral(text string) string {
	quoted := "'" + strings.ReplaceAll(text, "'", "''") + "'"
	if strings.Contains(text, `\`) {
		return "E" + strings.ReplaceAll(quoted, `\`, `\\`)
	}
	return quoted
}

// SplitIdentifiers reads a qualified name or a list such as search_path.
// Unquoted names are folded to lower case, and may hold any character but the
// separator and white space. Blank text is an empty list.
func SplitIdentifiers(text string, separator byte) ([]string, error) {
	l := lexer{text: text}
	var names []string
	start := l.span(0, classSpace)
	if start == len(text) {
		return nil, nil
	}
	for {
		end := start
		if l.at(start) == '"' {
			var closed bool
			end, closed = quotedNameEnd(text, start)
			if !closed {
				break
			}
		} else {
			for end < len(text) && text[end] != separator && !l.isAt(end, classSpace) {
				end++
			}
		}
		if end == start {
			break
		}
		names = append(names, identifierValue(text[start:end]))
		if end = l.span(end, classSpace); end == len(text) {
			return names, nil
		}
		if text[end] != separator {
			break
		}
		start = l.span(end+1, classSpace)
	}
	return nil, sqlerr.New(sqlerr.InvalidName, "invalid name syntax")
}

// identifierValue returns the name that a quoted or unquoted identifier gives.
func identifierValue(written string) string {
	var name string
	if written[0] == '"' {
		name = unquote(written)
	} else {
		name = string(appendLower(nil, written))
	}
	if len(name) <= maxIdentifierBytes {
		return name
	}
	cut := maxIdentifierBytes
	for cut > 0 && !utf8.RuneStart(name[cut]) {
		cut--
	}
	return name[:cut]
}
